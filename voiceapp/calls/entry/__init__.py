"""How a call comes in: the API, Twilio's webhooks, admission, and the socket's consumer."""
