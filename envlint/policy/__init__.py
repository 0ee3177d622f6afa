"""Rules, and the layers, locks, waivers and sources that configure them."""
