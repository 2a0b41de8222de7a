"""Pictures and reports from the output of Weft."""
