def test_a_bead_picks_its_residue_and_the_segments_save(visitor):
    visitor.open("page=decode&model=membrane")
    visitor.sees("7 membrane helices, N-terminus outside")
    visitor.wait_for_source("snake beads", "data.x.length == 348")
    beads = visitor.settle().source("snake beads")
    visitor.tap("snake", beads["x"][49], beads["y"][49])
    visitor.wait_for_link(position="50")
    assert visitor.download(visitor.card_button("Segments", "CSV")).count(",membrane,") == 7
    visitor.go_to("Evaluate")
    visitor.sees("Accuracy against alphabet size")
    visitor.wait_for_source("sweep Li 5", "data.x.length == 8")
