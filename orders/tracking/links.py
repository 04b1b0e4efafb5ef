"""The page on which a customer can follow a parcel."""

import re
from urllib.parse import quote

from orders.models import Shipment

# For a shop that gives no link. By how the carrier's name starts.
_PAGES = {
    "chronopost": "https://www.chronopost.fr/tracking-no-cms/suivi-page?listeNumerosLT={}",
    "colissimo|la poste": "https://www.laposte.fr/outils/suivre-vos-envois?code={}",
    "dhl": "https://www.dhl.com/global-en/home/tracking.html?tracking-id={}",
    "fedex": "https://www.fedex.com/fedextrack/?trknbr={}",
    "royal mail": "https://www.royalmail.com/track-your-item#/tracking-results/{}",
    "ups": "https://www.ups.com/track?tracknum={}",
    "usps": "https://tools.usps.com/go/TrackConfirmAction?tLabels={}",
}


def link_to(parcel: Shipment) -> str:
    """Blank if neither the shop nor we know of one."""
    pages = (page for name, page in _PAGES.items() if re.match(rf"(?i)({name})\b", parcel.carrier))
    return parcel.tracking_url or next(pages, "").format(quote(parcel.tracking_number, safe=""))
