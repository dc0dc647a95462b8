def steps(record, stage):
    return [step for step in record.steps if step["stage"] == stage]


def caveats(record):
    return {caveat.code: caveat.message for caveat in record.caveats}


def places(record):
    return [(item.path, item.start_line, item.end_line) for item in record.evidence]
