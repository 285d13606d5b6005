# A machine that Frontdesk starts when no other is online. Save this as .github/workflows/frontdesk-machine.yml in the
# repository that ON_DEMAND_REPOSITORY names, and set that repository's variable FRONTDESK_URL.
name: Frontdesk machine

on:
  workflow_dispatch:
    inputs:
      url:
        description: The deployment that asks
        required: true

# It proves itself with its OIDC token, and is given no secret.
permissions:
  id-token: write

jobs:
  machine:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    env:
      FRONTDESK_URL: ${{ vars.FRONTDESK_URL }}
      ASKED_BY: ${{ inputs.url }}
    steps:
      - name: Serve our own deployment only
        run: |
          [ "$ASKED_BY" = "${FRONTDESK_URL%/}" ] || { echo "Set the variable FRONTDESK_URL to the deployment's address."; exit 1; }
      - name: Install the sandbox and the daemon
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap socat ripgrep
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global "$ASKED_BY/daemon.tgz"
      - run: frontdesk run --on-demand "$ASKED_BY"
