"""Model-written orders in the shapes that shop systems give them."""

SHOPIFY_CSV = """\
Name,Email,Financial Status,Fulfillment Status,Fulfilled at,Currency,Subtotal,Total,Created at,\
Lineitem quantity,Lineitem name,Billing Zip,Shipping Zip,Cancelled at,Id
#2001,Ada@Example.com,paid,unfulfilled,,GBP,40.00,45.50,2026-03-05 10:00:00 +0100,1,Teapot,N1 9GU,'01234,,71
#2001,ada@example.com,,,,,,,2026-03-05 10:00:00 +0100,2,"Cup, blue",,,,
#2002,bo@example.com,paid,fulfilled,2026-03-07 09:00:00 +0100,GBP,9.00,9.00,2026-03-06 10:00:00 +0100,1,Tea,N1 9GU,,,72
#2003,bo@example.com,paid,fulfilled,,GBP,9.00,9.00,2026-03-06 11:00:00 +0100,1,Tea,,,2026-03-08 09:00:00 +0100,73
#2004,bo@example.com,refunded,unfulfilled,,GBP,9.00,9.00,2026-03-06 12:00:00 +0100,1,Tea,,,,74
#2005,bo@example.com,pending,unfulfilled,,GBP,9.00,9.00,2026-03-06 13:00:00 +0100,1,Tea,,,,75
#2006,bo@example.com,paid,partial,,GBP,9.00,9.00,2026-03-06 14:00:00 +0100,1,Tea,,,,76
"""  # noqa: E501

FRENCH_ROWS = [
    ["N° de commande", "Date", "Client", "Code postal", "Statut", "Montant TTC", "Produit", "Qté"],
    ["00123", "15/03/2024", "Hélène Lœb", "01000", "Expédiée", "1 234,50 €", "Théière", "2"],
    ["00124", "04/03/2024", "François Noël", "75011", "Livrée", "19,90 €", "Bol à thé", "1"],
]


def shopify_order(**values):
    return {
        "id": 71,
        "name": "#2001",
        "number": 1,
        "order_number": 1001,
        "email": "ada@example.com",
        "created_at": "2026-03-05T10:00:00+01:00",
        "updated_at": "2026-03-05T10:00:00+01:00",
        "cancelled_at": None,
        "financial_status": "paid",
        "fulfillment_status": None,
        "total_price": "45.50",
        "currency": "GBP",
        "customer": {"id": 5, "email": "old@example.com", "created_at": "2020-01-01T00:00:00Z"},
        "shipping_address": {"name": "Ada Byron", "address1": "12 Engine Row", "zip": "N1 9GU"},
        "line_items": [{"name": "Teapot", "quantity": 1}, {"name": "Cup", "quantity": 2}],
        "fulfillments": [],
    } | values


def shopify_fulfilment(**values):
    return {
        "id": 901,
        "order_id": 71,
        "name": "#2001.1",
        "status": "success",
        "shipment_status": None,
        "tracking_company": "DPD",
        "tracking_number": "15501",
        "created_at": "2026-03-06T09:00:00+01:00",
        "updated_at": "2026-03-06T09:00:00+01:00",
        "line_items": [{"name": "Teapot", "quantity": 1}, {"name": "Cup", "quantity": 2}],
    } | values


def woocommerce_order(**values):
    return {
        "id": 88,
        "number": "W-88",
        "status": "processing",
        "currency": "EUR",
        "total": "12.00",
        "date_created": "2026-03-05T11:00:00",
        "date_created_gmt": "2026-03-05T10:00:00",
        "date_modified_gmt": "2026-03-05T10:00:00",
        "billing": {"first_name": "Bo", "email": "bo@example.com", "postcode": "75011"},
        "shipping": {"postcode": ""},
        "line_items": [{"name": "Tea &ndash; green", "quantity": 3, "price": 4}],
        "meta_data": [],
    } | values
