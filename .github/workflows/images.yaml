# Builds both images for every change, and publishes them from main (as `main`) and from a tag `v1.2.3` (as `1.2.3`).
# The repository variable REGISTRY names the registry's host. docs/deploy.md has the rest.
name: Images

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

concurrency:
  group: images-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

permissions:
  contents: read
  packages: write

jobs:
  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: cpu, suffix: "" }
          - { target: gpu, suffix: -gpu }
    env:
      TARGET: ${{ matrix.target }}
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Check that the release can be published
        if: github.ref_type == 'tag'
        run: |
          : "${REGISTRY:?set this repository variable to the host of your registry}"
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in pyproject.toml."
            exit 1
          fi

      - name: Make room for CUDA
        if: matrix.target == 'gpu'
        run: sudo rm -rf /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /opt/hostedtoolcache

      - name: Build
        run: >-
          docker build --target "$TARGET" --tag pagemill
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --label "org.opencontainers.image.revision=$GITHUB_SHA" .

      - name: Parse a page, read-only and offline
        run: |
          docker run --rm --read-only --tmpfs /tmp --env HOME=/tmp --env PAGEMILL_DATA_DIR=/tmp/data --network none \
            --volume "$PWD/samples:/samples:ro" --entrypoint sh pagemill \
            -c 'pagemill parse /samples/sample.pdf --mode fast -o /tmp/out && grep "Water Mill" /tmp/out/sample/sample.md'

      - name: Import vLLM
        if: matrix.target == 'gpu'
        run: docker run --rm --network none --entrypoint python pagemill -c 'import pagemill, vllm'

      - name: Publish
        if: github.event_name == 'push' && env.REGISTRY != ''
        env:
          NAME: ${{ vars.IMAGE_NAME || github.repository }}
          SUFFIX: ${{ matrix.suffix }}
          USERNAME: ${{ vars.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          image="$REGISTRY/${NAME,,}:${GITHUB_REF_NAME#v}$SUFFIX"
          docker login "$REGISTRY" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          docker tag pagemill "$image"
          docker push "$image"
