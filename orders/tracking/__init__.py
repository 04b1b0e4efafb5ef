"""Asking the carrier where a parcel is."""
