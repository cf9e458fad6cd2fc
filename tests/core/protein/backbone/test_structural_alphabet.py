import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from assets.recipes.backbones import backbones, published_alphabet
from Bio.SVDSuperimposer import SVDSuperimposer
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from scipy.stats import multivariate_normal, power_divergence

import hmmscope as hs
from hmmscope.protein.backbone import geometry, rebuilding


@pytest.fixture(scope="module")
def sa27():
    return hs.load("sa27")


@pytest.fixture(scope="module")
def chains():
    return {chain.id: chain for chain in hs.example_structures()}


@pytest.fixture(scope="module")
def sets(data):
    return backbones(data)


def with_trace(chain, trace):
    return replace(chain, tracks={"ca": trace})


def moved(chain):
    return with_trace(chain, Rotation.from_rotvec([1, 2, 3]).apply(chain.tracks["ca"]) + 40)


def best_rmsd(first, second):
    superimposer = SVDSuperimposer()
    superimposer.set(first, second)
    superimposer.run()
    return superimposer.get_rms()


def test_descriptors_ignore_motion_but_not_mirrors(chains):
    chain = chains["1UBI_A"]
    assert_allclose(hs.descriptors(moved(chain)), hs.descriptors(chain), atol=1e-9)
    assert_allclose(hs.descriptors(with_trace(chain, -chain.tracks["ca"])), hs.descriptors(chain) * [1, 1, 1, -1])


def test_fragments_invert_descriptors(chains):
    steps = geometry.BOND * geometry.unit(np.diff(chains["1UBI_A"].tracks["ca"], axis=0))
    values = geometry.descriptors(steps.cumsum(axis=0))
    assert_allclose([geometry.descriptors(each)[0] for each in geometry.fragments_from(values)], values, atol=1e-9)


def test_no_fragment_or_transition_spans_a_break(sa27, chains):
    chain = chains["1UBI_A"]
    broken, trace = replace(chain, breaks=(30, 33)), chain.tracks["ca"]
    labels = hs.decode(sa27, broken)[0].labels
    assert [at for at, letter in enumerate(labels) if letter == "-"] == [0, 1, *range(29, 35), 75]
    apart = hs.log_likelihood(sa27, [geometry.descriptors(trace[:30]), geometry.descriptors(trace[33:])])
    assert hs.log_likelihood(sa27, broken)[0] == pytest.approx(apart.sum())


def test_letters_keep_the_files_numbering(sa27, chains):
    numbers = hs.decode(sa27, chains["1GBT_A"])[0].numbers
    assert numbers[0] == "18"
    assert "184A" in numbers


def test_a_files_labels_are_not_taken_for_letters(sa27, chains):
    chain = chains["1UBI_A"]
    assert hs.log_likelihood(sa27, chain, use_labels=True) == pytest.approx(hs.log_likelihood(sa27, chain))
    lettered = replace(chain, labels=hs.decode(sa27, chain)[0].labels)
    assert hs.log_likelihood(sa27, lettered, use_labels=True)[0] == pytest.approx(
        hs.viterbi(sa27, chain)[0].log_probability
    )


def test_unusable_chains_are_named(sa27):
    for chain, message in [
        ("MKVLA", "no coordinates"),
        (hs.Record("tiny", "MKV", tracks={"ca": np.eye(3)}), "tiny has no 4 residues"),
        (hs.Record("hole", "MKVL", tracks={"ca": np.full((4, 3), np.nan)}), "missing"),
    ]:
        with pytest.raises(hs.InputError, match=message):
            hs.decode(sa27, [chain])
    with pytest.raises(hs.InputError, match="not a structural alphabet"):
        hs.rebuild(hs.load("ss3"), hs.example_structures())


def test_published_parameters_give_the_published_letters(data):
    with gzip.open(data / "structures" / "sa27_encodings.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    records = [hs.Record(row["id"], row["sequence"], tracks={"ca": np.array(row["ca"])}) for row in rows]
    ours = np.array([letter for each in hs.decode(published_alphabet(data), records) for letter in each.labels])
    theirs = np.array([letter for row in rows for letter in row["letters"]])
    assert ((ours == "-") == (theirs == "-")).all()
    assert (ours == theirs)[theirs != "-"].mean() >= 0.995


def test_sa27_is_likelier_than_the_published_alphabet_on_unseen_chains(sa27, sets, data):
    assert hs.log_likelihood(sa27, sets.test).sum() > hs.log_likelihood(published_alphabet(data), sets.test).sum()
    assert sa27.card.count_seen(chain.sequence for chain in sets.test) == 0


def test_sa27_runs_from_helix_to_strand_and_every_letter_is_specific(sa27):
    shares, table = hs.letter_make_up(sa27), hs.letter_table(sa27)
    assert shares["alpha helix"].iloc[0] > 0.9
    assert shares["strand"].iloc[-1] > 0.8
    assert table["p"].max() < 0.001
    assert hs.log_odds(sa27).loc["A", "P"] < 0 < hs.log_odds(sa27).loc["A", "A"]


def test_specificity_is_a_g_test(chains):
    model = hs.train(list(chains.values()), 3, restarts=1, max_iter=20).model
    counts = np.zeros((3, 20))
    for each in hs.decode(model, list(chains.values())):
        np.add.at(counts, (each.states, ["ACDEFGHIKLMNPQRSTVWY".index(residue) for residue in each.symbols]), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    test, table = power_divergence(counts, expected, axis=1, lambda_="log-likelihood"), hs.letter_table(model)
    assert_allclose(table["G"], test.statistic, rtol=1e-4)
    assert_allclose(table["p"], test.pvalue, rtol=1e-3)
    assert model.states == ("A", "B", "C")
    assert hs.letter_make_up(model)["alpha helix"].idxmax() == "A"
    assert hs.parse_model(hs.model_text(model)) == model


def test_a_mixture_has_no_memory(chains):
    records = list(chains.values())
    result = hs.train(records, 4, architecture="backbone-mixture", restarts=1, max_iter=200, tol=1e-8, pseudocount=0)
    model, values = result.model, np.concatenate([hs.descriptors(chain) for chain in records])
    parts = zip(model.start, model.emissions.means, model.emissions.covariances, strict=True)
    joint = np.array([weight * multivariate_normal(mean, covariance).pdf(values) for weight, mean, covariance in parts])
    assert hs.log_likelihood(model, records).sum() == pytest.approx(np.log(joint.sum(axis=0)).sum())
    assert result.history[-1] == pytest.approx(np.log(joint.sum(axis=0)).sum(), rel=1e-5)
    assert_allclose((joint / joint.sum(axis=0)).mean(axis=1), model.start, atol=1e-3)


def test_backbones_can_be_trained_on_labels(chains):
    model = hs.train(
        list(chains.values()), {"H": 2, "E": 2, "C": 3}, architecture="backbone", restarts=1, max_iter=20
    ).model
    truth, found = hs.true_classes(model, [chains["1UBI_A"]])[0], hs.decode(model, chains["1UBI_A"])[0].classes
    assert (truth == found).mean() > 0.65


def test_ellipses_hold_their_share(sa27):
    outline = hs.letter_ellipses(sa27, "d2", "P4", share=0.8)[5]
    apart, covariance = outline - sa27.emissions.means[5, [1, 3]], sa27.emissions.covariances[5][np.ix_([1, 3], [1, 3])]
    assert_allclose(
        (apart @ np.linalg.inv(covariance) * apart).sum(axis=1), 3.21888, rtol=1e-5
    )  # Chi-squared, 2 degrees.


def test_matching_undoes_a_shuffle(sa27):
    pairs = hs.match_letters(sa27, sa27.reordered(np.random.default_rng(0).permutation(27)))
    assert list(pairs["partner"]) == list(sa27.states)
    assert_allclose(pairs[["overlap", "shift", "transition difference"]], [[1, 0, 0]] * 27, atol=1e-9)


def test_a_rebuilt_chain_is_made_of_its_letters_prototypes(sa27, chains):
    (rebuilt,) = hs.rebuild(sa27, chains["1UBI_A"])
    assert rebuilt.rmsd == pytest.approx(best_rmsd(rebuilt.trace, chains["1UBI_A"].tracks["ca"]))
    assert_allclose(geometry.bond_lengths(rebuilt.trace), 3.8)
    tips = rebuilding.letter_prototypes(sa27, 3)[[sa27.states.index(letter) for letter in rebuilt.letters[2:-1]], :, 3]
    for at, allowed in enumerate(tips):
        placed = np.linalg.inv(rebuilding.poses(rebuilt.trace[at : at + 3])) @ [*rebuilt.trace[at + 3], 1]
        assert np.linalg.norm(allowed - placed[:3], axis=1).min() < 1e-6


def test_the_beam_finds_a_chain_that_prototypes_can_make_exactly(sa27):
    random, fragments = np.random.default_rng(0), rebuilding.letter_prototypes(sa27, 3)
    states, pose = random.integers(27, size=40), np.eye(4)
    atoms = list(fragments[states[0], 0, :3])
    for state in states:
        pose = pose @ rebuilding.poses(fragments[state, random.integers(3), 1:])
        atoms.append(pose[:3, 3])
    assert_allclose(rebuilding.rebuilt_piece(np.array(atoms), states, fragments, 50), atoms, atol=1e-6)


def test_more_prototypes_rebuild_better(sa27, chains):
    curve = hs.rebuilding_curve(sa27, [chains["1UBI_A"], chains["1A8O_A"]], (1, 3, 8))["mean"]
    assert curve[1] > 3 > 1.1 > curve[3] > curve[8]


@pytest.mark.full
def test_the_test_chains_are_rebuilt_within_the_target(sa27, sets):
    assert np.mean([each.rmsd for each in hs.rebuild(sa27, sets.test)]) <= 1.1


def test_the_pdb_file_reads_back(sa27, chains):
    (rebuilt,) = hs.rebuild(sa27, replace(chains["1GBT_A"], breaks=(2,)))
    (copy,) = hs.parse(hs.format_rebuilt([rebuilt]))
    assert (copy.sequence, copy.numbering) == (rebuilt.record.sequence[2:], rebuilt.record.numbering[2:])
    assert_allclose(copy.tracks["ca"], rebuilt.trace[2:], atol=1e-3)


def test_a_moved_copy_is_superposed_exactly(sa27, chains):
    (match,) = hs.align_structures(sa27, chains["1UBI_A"], moved(chains["1UBI_A"]))
    assert match.pairs.tolist() == [[at, at] for at in range(2, 75)]
    assert_allclose(match.trace, chains["1UBI_A"].tracks["ca"], atol=1e-4)
    assert (match.identity, match.rows[0]) == (1, match.rows[1])


def test_the_haemoglobin_chains_find_each_other(sa27, chains):
    globins = {name for name in chains if name.startswith("2HHB")}
    for name in globins:
        matches = hs.align_structures(sa27, chains[name], [chain for chain in chains.values() if chain.id != name])
        assert {match.target.id for match in matches[:3]} == globins - {name}
        assert min(match.tm_score for match in matches[:3]) > 0.6 > 0.4 > max(match.tm_score for match in matches[3:])
        assert len(set(map(len, matches[2].rows))) == 1


def test_substitutions_favour_like_letters(sa27, chains):
    stored = hs.substitution_matrix(sa27)
    assert stored.loc["A", "B"] > 0 > stored.loc["A", "a"]
    for other in (
        hs.substitution_matrix(sa27, list(chains.values())),
        hs.substitution_matrix(sa27.with_(card=hs.Card())),
    ):
        assert_allclose(other, other.T, atol=1e-9)
        assert np.corrcoef(other.to_numpy().ravel(), stored.to_numpy().ravel())[0, 1] > 0.9


@pytest.mark.parametrize("step", [3.8, 0.0])
def test_atoms_on_a_line_give_finite_results(sa27, step):
    chain = hs.Record("line", "A" * 10, tracks={"ca": np.arange(10)[:, None] * [step, 0, 0]})
    assert np.isfinite(hs.rebuild(sa27, chain)[0].rmsd)
    assert hs.align_structures(sa27, chain, chain)[0].rmsd == pytest.approx(0, abs=1e-9)
