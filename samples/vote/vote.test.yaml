flow: vote.flow.yaml
mocks:
  rate_review: {output: {sentiment: positive, evidence: good}}
  judge_ballots: {output: {sentiment: negative, evidence: not good}}
tests:
  - name: needs no judge when all agree
    input: {review: Good}
    expect:
      - output.sentiment == "positive" && !output.judged
      - len(uniq(map(calls.rate_review, .agent))) == 3

  - name: lets the judge overrule a majority
    input: {review: Not good}
    mocks:
      ballots[1]: {output: {sentiment: negative, evidence: not good}}
    expect:
      - output.majority == "positive"
      - output.sentiment == "negative" && output.judged
      - len(calls.judge_ballots[0].with.ballots) == 3

  - name: goes on without one voter
    input: {review: Good}
    mocks:
      ballots[0]: {error: unreachable}
    expect:
      - output.sentiment == "positive" && !output.judged

  - name: fails without two
    input: {review: Good}
    mocks:
      ballots[0]: {error: unreachable}
      ballots[2]: {error: unreachable}
    expect:
      - error.type == "unreachable"
