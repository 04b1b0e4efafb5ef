-- Staff's work on the inbox, which the backup lacks, in the tables of commit 3a59a8b.

INSERT INTO orders_orderrequest (
    uid, order_id, kind, detail, identity_confirmed, state, owner_id, call_id, run_id,
    created_at, closed_at, sending, attempts, send_at, fault
)
SELECT
    '0b9c6c1e5d0e4a539d6b3f1f6f0c8a11', orders_order.id, 'return', 'The lid is chipped', 1,
    'declined', auth_user.id, '', 'run-7', '2026-12-31 09:00:00', '2026-12-31 17:00:00',
    'failed', 12, NULL, 'HTTP 500'
FROM orders_order, auth_user WHERE number = 'A-1001' AND username = 'olive';

INSERT INTO tools_toolrun (
    id, call_id, name, state, changes_things, arguments, output, started_at, duration_ms
)
SELECT
    '7d1f0c523c1b4a7e8f0a5b6c7d8e9f01', id, 'book_tasting', 'unknown', 1, '{"day": "Friday"}', '{}',
    started_at, 0
FROM calls_call ORDER BY started_at DESC LIMIT 1;

INSERT INTO desk_task (kind, phone, state, created_at, call_id, owner_id, run_id)
SELECT 'unknown_outcome', '', 'done', '2027-01-01 12:00:00', call_id, auth_user.id, tools_toolrun.id
FROM tools_toolrun, auth_user WHERE name = 'book_tasting' AND username = 'olive';

INSERT INTO auth_user_user_permissions (user_id, permission_id)
SELECT auth_user.id, auth_permission.id
FROM auth_user, auth_permission WHERE username = 'olive' AND codename = 'view_orderrequest';

INSERT INTO auth_group_permissions (group_id, permission_id)
SELECT auth_group.id, auth_permission.id
FROM auth_group, auth_permission
WHERE auth_group.name = 'Operator' AND codename = 'change_orderrequest';
