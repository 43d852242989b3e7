# shellcheck shell=bash
# The story that scripts/demo tells. It runs under control-plane, which removes $TESTBED_CLUSTER at the end.
set -euo pipefail

export HOME=${TESTBED_CLUSTER:?run scripts/demo}/home TF_IN_AUTOMATION=1
[[ -t 1 ]] || export TF_CLI_ARGS=-no-color
mkdir "$HOME"
cp -R examples/company-defaults "$HOME/project"
cd "$HOME/project"
rm -rf .terraform* terraform.tfstate*

step() {
  printf '\n==== %s\n' "$1"
}

run() {
  printf '\n$ %s\n' "$*"
  "$@"
}

# With -detailed-exitcode, 2 means that there are changes.
plan_changes() {
  local status=0
  run terraform plan -detailed-exitcode -out=plan || status=$?
  [[ $status == 2 ]] || {
    echo "error: expected a plan with changes" >&2
    exit 1
  }
}

step "Install the provider into a scratch home folder"
run terraform-provider-helm install
run terraform init

step "Install a release: the company's defaults, and the project's values over them"
run cat modules/service/defaults.yaml project.yaml
run terraform apply -auto-approve
run helm list --namespace shop

step "Edit one line: the plan shows the effective change, and the objects that it touches"
sed -i.old 's/^replicas: 2$/replicas: 3/' project.yaml
plan_changes
run terraform apply plan

step "Someone changes a value by hand: the plan sees the drift and takes it back"
run helm upgrade shop modules/service/chart --namespace shop --reuse-values --set config.logLevel=debug
plan_changes
run terraform apply plan
run helm history shop --namespace shop

step "Nothing is left to do"
run terraform plan -detailed-exitcode

step "Clean up"
run terraform destroy -auto-approve
