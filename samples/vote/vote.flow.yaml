reachflow: 1
name: review-vote
description: Has three agents vote on a review's sentiment, and a judge settle it unless all that answer agree.
input:
  review: string
defaults:
  timeout: 10s
steps:
  - id: ballots
    call: rate_review
    with:
      review: ${{ input.review }}
    ensemble: 3
    tolerate: 1

  - id: tally
    set: "${{ majority(map(steps.ballots.output, #?.sentiment)) }}"

  - id: judge
    if: steps.tally.output.share < 1
    call: judge_ballots
    with:
      ballots: ${{ steps.ballots.output }}
output:
  sentiment: ${{ steps.judge.output?.sentiment ?? steps.tally.output.value }}
  majority: ${{ steps.tally.output.value }}
  judged: ${{ steps.judge.status == "succeeded" }}
