"""Random filter expressions, with what they must keep worked out here."""

import operator

OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": operator.and_,
}


def keeps(clauses, sample):
    return all(
        any(OPERATORS[op](sample[term], value) for term, op, value in clause) for clause in clauses
    )


def random_filter(random, samples, first_term):
    """The text of a filter, and its clauses. It keeps some of the samples (dictionaries) only."""

    def comparison(term):
        return term, random.choice(list(OPERATORS)), random.choice(samples)[term]

    def others(least):
        terms = random.choices(list(samples[0]), k=random.randint(least, 2))
        return [comparison(term) for term in terms]

    while True:
        clauses = [[comparison(first_term), *others(0)]]
        clauses += [others(1) for _ in range(random.randint(0, 2))]
        if 0 < sum(keeps(clauses, sample) for sample in samples) < len(samples):
            break
    text = ", ".join(" || ".join(f"{t} {op} {v:#x}" for t, op, v in c) for c in clauses)
    return text, clauses
