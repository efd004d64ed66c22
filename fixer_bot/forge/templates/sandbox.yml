- name: Install the sandbox
  run: |
    sudo=$(command -v sudo || true) # a container's job is root already
    command -v bwrap || { $sudo apt-get update -qq && $sudo apt-get install -qq bubblewrap; }
    # Ubuntu keeps user namespaces from ordinary users, and the sandbox is made of them.
    $sudo sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
