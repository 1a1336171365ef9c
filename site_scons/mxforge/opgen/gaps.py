"""The types of arguments that some builds leave unnamed.

dmlc names a type only if a macro declared that name, and which declarations take effect depends on
the compiler and on the width of tensor sizes. Each row restores what other builds report.
"""

_GAPS = (
    # Windows 1.5.0 has no name for a tuple.
    (
        "tuple of <float>",
        "multi_sgd_update multi_sgd_mom_update multi_mp_sgd_update multi_mp_sgd_mom_update",
        "lrs wds",
    ),
    ("tuple of <float>", "_contrib_MultiBoxPrior", "sizes ratios steps offsets"),
    ("tuple of <float>", "_contrib_MultiBoxDetection _contrib_MultiBoxTarget", "variances"),
    ("tuple of <float>", "_contrib_Proposal _contrib_MultiProposal", "scales ratios"),
    ("tuple of <float>", "_image_normalize", "mean std"),
    ("tuple of <float>", "_image_adjust_lighting", "alpha"),
    # 1.5 has none for a 64-bit integer.
    ("long", "_random_randint", "low high"),
    (
        "long",
        "_contrib_dgl_csr_neighbor_uniform_sample _contrib_dgl_csr_neighbor_non_uniform_sample",
        "num_hops num_neighbor max_num_vertices",
    ),
    ("tuple of <long>", "_contrib_dgl_graph_compact", "graph_sizes"),
    # Builds with 64-bit tensor sizes have none for an optional index.
    ("Shape(tuple)", "slice", "begin end step"),
    ("int or None", "slice_axis", "end"),
)
_TYPES = {
    (operator, argument): type_name
    for type_name, operators, arguments in _GAPS
    for operator in operators.split()
    for argument in arguments.split()
}


def missing_type(operator: str, argument: str) -> str | None:
    return _TYPES.get((operator, argument))
