// RUN: weir-cc -O2 -g -fsanitize=thread %s -o %t
// RUN: not %t race 2>&1 | FileCheck %s
// RUN: %t

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int finished;
static int locked;
int unlocked;

// CHECK: WARNING: ThreadSanitizer: data race
// CHECK: #0 bump {{.*}}thread-sanitizer.c:[[@LINE+1]]
static void bump(int *counter) { ++*counter; }

// An access that the source does not make would be a race too.
static void *work(void *races) {
  if (races)
    bump(&unlocked);
  atomic_store_explicit(&finished, 1, memory_order_relaxed);
  pthread_mutex_lock(&lock);
  bump(&locked);
  pthread_mutex_unlock(&lock);
  return 0;
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, 0, work, argv[1]);
  while (!atomic_load_explicit(&finished, memory_order_relaxed)) {
  }
  bump(&unlocked);
  work(0);
  pthread_join(thread, 0);
  return locked != 2;
}
