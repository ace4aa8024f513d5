// What comes before a function under test: the standard library, and the harness that
// RUN_VARIABLE in toolchain.py describes.
#include <bits/stdc++.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

namespace promptcause {

struct FailedAssert {};

inline char secret[64];
inline int first_test;
inline const char* failed_assert;

// This runs before the constructors of the program's globals.
__attribute__((constructor(101))) static void take_secret() {
  char* run = getenv("PROMPTCAUSE_RUN");
  sscanf(run, "%63s %d", secret, &first_test);
  memset(run, 0, strlen(run));
}

inline void check(bool holds, const char* condition) {
  if (holds) return;
  failed_assert = condition;  // Kept apart, in case the test catches everything.
  throw FailedAssert();
}

inline double seconds() {
  timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

inline void run_test(void (*call)(void*), void* statement) {
  const char* outcome = "pass";
  char detail[300] = "";
  double started = seconds();
  failed_assert = nullptr;
  try {
    call(statement);
  } catch (const std::exception& error) {
    outcome = "error";
    snprintf(detail, sizeof detail, "an exception: %s", error.what());
  } catch (...) {
    outcome = "error";
    snprintf(detail, sizeof detail, "an exception");
  }
  if (failed_assert) {
    outcome = "wrong";
    snprintf(detail, sizeof detail, "not true: %s", failed_assert);
  }
  for (char& letter : detail) letter = letter == '\n' ? ' ' : letter;
  dprintf(3, "%s %s %.6f %s\n", secret, outcome, seconds() - started, detail);
}

template <class Statement>
void test(int number, Statement statement) {
  if (number >= first_test) run_test([](void* it) { (*static_cast<Statement*>(it))(); }, &statement);
}

}  // namespace promptcause
