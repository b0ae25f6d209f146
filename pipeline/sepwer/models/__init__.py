"""Where models come from, and the devices that they run on."""
