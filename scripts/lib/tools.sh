# shellcheck shell=bash
# Finds the programs that the scripts need, and installs missing ones from conda-forge under target/tools.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
[[ $TARGET == /* ]] || TARGET=$PWD/$TARGET
TOOLS=$ROOT/target/tools
export CHECKPOINT_DISABLE=1

# install_package NAME[=VERSION]: prints the folder that holds it.
install_package() {
  local package=$1 prefix=$TOOLS/${1/=/-} manager fresh
  if [[ ! -d $prefix ]]; then
    manager=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "error: $package is needed. Install it, or install micromamba, mamba or conda so that it can be fetched." >&2
      return 1
    }
    echo "Installing $package into target/tools" >&2
    # The link comes last, so an interrupted or concurrent install is never taken for a whole one.
    mkdir -p "$TOOLS" && fresh=$(mktemp -d "$TOOLS/.XXXXXX")/prefix || return
    "$manager" create --quiet --yes --prefix "$fresh" --override-channels --channel conda-forge "$package" >&2 || return
    ln -sfn "${fresh#"$TOOLS/"}" "$prefix"
  fi
  echo "$prefix"
}

# reports VERSION COMMAND…: whether the command runs and prints that version.
reports() {
  local printed
  printed=$("${@:2}" 2>/dev/null </dev/null) && [[ $printed == *"$1"* ]]
}

# need PACKAGE VERSION COMMAND…: puts the package first on PATH, unless the command already reports the version.
need() {
  local prefix
  reports "${@:2}" && return
  prefix=$(install_package "$1") || return
  export PATH=$prefix/bin:$PATH
}

need_cargo() {
  command -v cargo >/dev/null || {
    echo "error: Rust is needed: see https://rustup.rs" >&2
    return 1
  }
}

need_demo_tools() {
  need terraform=1.15.5 "Terraform v1.15." terraform version
  need kubernetes-helm=3.19.0 v3.19.0 helm version --short
  need etcd "etcd Version: 3." etcd --version
  need kubernetes-server=1.34.3 v1.34. kube-apiserver --version
  need kubernetes-server=1.34.3 v1.34. kube-controller-manager --version
}

need_test_tools() {
  local prefix
  need_demo_tools
  need opentofu=1.11.5 "OpenTofu v1.11." tofu version
  need kustomize=5.8.1 v5.8. kustomize version
  need jq jq-1. jq --version
  need crane=0.21.6 "" crane registry serve --help
  if ! reports v4.2. "${HELM4:-helm4}" version --short; then
    prefix=$(install_package kubernetes-helm=4.2.0)
    HELM4=$prefix/bin/helm
  fi
  HELM4=$(command -v "${HELM4:-helm4}")
  if [[ ! -x ${HASHICORP_HELM:-} ]]; then
    prefix=$(install_package terraform-provider-helm=3.1.2)
    HASHICORP_HELM=$(find "$prefix/plugins" -name 'terraform-provider-helm_v3.1.2*')
  fi
  if [[ ! -x ${HASHICORP_HELM_2:-} ]]; then
    prefix=$(install_package terraform-provider-helm=2.17.0)
    HASHICORP_HELM_2=$(find "$prefix/plugins" -name 'terraform-provider-helm_v2.17.0*')
  fi
  export HELM4 HASHICORP_HELM HASHICORP_HELM_2
}
