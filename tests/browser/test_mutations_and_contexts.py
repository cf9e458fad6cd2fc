def test_a_mutation_is_typed_or_clicked(visitor):
    visitor.open("page=decode&model=ss3&example=1UBI_A")
    visitor.type("Mutation", "A28P")
    visitor.wait_for_source("mutant letters", "data.text.at(-1) === 'P' && data.x.at(-1) === 28")
    visitor.tap("mutation scan", 4, 0)
    visitor.wait_for_link(mutation="V5A")
    visitor.sees("V5A")


def test_a_context_is_chosen(visitor):
    visitor.open("page=model&model=mhmm")
    visitor.choose("Previous state", "after C")
    visitor.settle().tap("context shifts", 10, 0)
    visitor.sees("Emissions after state C, with P earlier")
