import pytest
from helpers import column

import kg


@pytest.mark.parametrize(
    "pattern",
    [
        "?pr kg:repository $repo . ?pr kg:operator op:topk",
        "?pr kg:repository $repo ; kg:operator op:topk .",
        "?pr kg:operator op:topk ; kg:repository $repo",
        "?pr a kg:PullRequest ; kg:repository/kg:forkOf* $repo ; kg:operator op:topk",
        "?pr kg:operator ?op ; kg:repository ?r FILTER(?r = $repo && (?op = op:topk))",
        "?pr kg:operator ?op ; kg:repository ?r FILTER(?op = op:topk && sameTerm(?r, $repo))",
        "?pr kg:operator ?op ; kg:repository ?r FILTER sameTerm(?r, $repo) FILTER(?op = op:topk)",
        "VALUES ?r { $repo } ?pr kg:operator op:topk ; kg:repository ?r",
        "?pr kg:operator op:topk FILTER NOT EXISTS { ?pr kg:repository $repo }",
    ],
)
def test_empty_parameter_takes_only_its_own_condition_with_it(samples, pattern):
    query = f"# Takes: [repo]\nSELECT ?pr {{ {pattern} }}"
    expected = column(samples, "SELECT ?pr { ?pr kg:operator op:topk }")
    assert expected
    assert column(samples, query) == column(samples, query, repo="") == expected


@pytest.mark.parametrize("pattern", ["BIND($repo AS ?r)", "?pr kg:repository ?r FILTER(?r = $repo || ?r = gh:a)"])
def test_empty_parameter_that_cannot_go_alone_is_refused(samples, pattern):
    with pytest.raises(kg.QueryError, match="line 2 cannot be left out"):
        samples.query(f"# Takes: [repo]\nSELECT * {{ {pattern} }}")
