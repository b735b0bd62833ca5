"""The empty space of a crystal, on one periodic grid."""
