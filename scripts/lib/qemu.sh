# shellcheck shell=bash
# Trying QEMU.

# kernel_boots ACCELERATOR KERNEL SECONDS: it has no disk, so it has booted once it misses one.
kernel_boots() {
  local console
  console=$(as_root timeout --foreground -k 5 "$3" qemu-system-x86_64 -nodefaults -no-user-config -machine q35 \
    -accel "$1" -cpu max -m 256M -display none -serial stdio -no-reboot -kernel "$2" \
    -append 'console=ttyS0 quiet panic=-1' </dev/null 2>&1) || true
  [[ $console == *"Unable to mount root fs"* ]]
}
