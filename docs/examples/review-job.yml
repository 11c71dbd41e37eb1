# For GitHub Actions or Gitea Actions. Set the variables and secrets in the repository.
name: Review the test cases
on:
  pull_request:
    paths: ["cases/**", "spec/**"]
permissions:
  contents: read
jobs:
  review:
    runs-on: ubuntu-latest
    env:
      CIRCLE_HUB_URL: ${{ vars.CIRCLE_HUB_URL }}
      CIRCLE_HUB_TOKEN: ${{ secrets.CIRCLE_HUB_TOKEN }}
      CIRCLE_HUB_LANG: en
      DRAFTER: ${{ vars.DRAFTER }} # api:anthropic:MODEL
      VERIFIER: ${{ vars.VERIFIER }} # api:openai:MODEL
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      HUB_REPOSITORY: ${{ vars.HUB_REPOSITORY }} # The git URL of Circle Hub, with @TAG.
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - name: Install
        run: uv tool install --compile-bytecode "circle-hub[runner] @ git+$HUB_REPOSITORY#subdirectory=hub-core"
      - name: Review
        run: >-
          circle-hub review cases --source spec --drafter "$DRAFTER" --verifier "$VERIFIER"
          --max-minutes 30 --output review.sarif
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: review
          path: review.sarif
