#!/usr/bin/env bash
# Prints the kind of machine that the lab should use: SLIPWAY_LAB_KIND, or else qemu where KVM works and uml where not.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/qemu.sh"

case ${SLIPWAY_LAB_KIND:-} in
  uml | qemu)
    echo "$SLIPWAY_LAB_KIND"
    exit
    ;;
  "") ;;
  *) die "SLIPWAY_LAB_KIND is '$SLIPWAY_LAB_KIND', and must be uml or qemu" ;;
esac

# A /dev/kvm that the processor does not help runs no stock kernel, and in a virtual machine one may fail even so.
if [[ -c /dev/kvm ]] && grep -qE '^flags.* (vmx|svm)( |$)' /proc/cpuinfo; then
  need_packages qemu-system-x86
  stock=$("$ROOT/scripts/lab/stock-kernel.sh")
  if kernel_boots kvm "$stock/kernel" 30; then
    echo qemu
    exit
  fi
  say "KVM does not boot Debian's kernel here, so the lab uses User-Mode Linux"
fi
echo uml
