// The process that holds a pod's namespaces open: it reaps orphans, and exits when asked to.
#include <signal.h>
#include <stddef.h>

int main(void) {
  // The kernel reaps the children of a process that ignores SIGCHLD.
  signal(SIGCHLD, SIG_IGN);

  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);
  int received = 0;
  return sigwait(&stop, &received);
}
