"""What to say to someone who gives a bearing's designation where its geometry is asked for."""


def refuse_designation(value: object) -> object:
    """Raise ValueError for a name or a number such as `6205`. Anything else is passed on, to be checked as geometry."""
    if isinstance(value, str | int | float):
        raise ValueError(
            "a designation does not fix the number and size of the rolling elements, which differ by maker. "
            "Look up the fault frequencies in the maker's online calculator (SKF Product Select, Schaeffler medias, "
            "or those of NSK, NTN and Timken) at 60 rpm, where they equal the orders, and give them as fault_orders "
            "(--fault-orders BPFO,BPFI,BSF,FTF). Or leave the geometry out: damage is still found, but not named"
        )
    return value
