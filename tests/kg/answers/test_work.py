def test_work_counts_a_persons_changes(varied_store):
    assert [(row["operator"], row["wrote"]) for row in varied_store.work("adam")] == [("scatter", 1), ("scatter_nd", 1)]
    assert [list(row.values())[:3] for row in varied_store.work("adam", by="quarter")] == [["2022 Q1", 3, 0]]
    assert varied_store.work("cy", by="repository")[0]["reviewed"] is None
