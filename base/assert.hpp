#pragma once

// Checks of the rules that the code relies on. A failure is a fault in OSCAR, never in the user's input,
// which gets an `Error`.
//
// They are in every build, but run only where the environment has OSCAR_ASSERT=1, as it does under the tests.
// So the tests try the very program that users get, and a check may be as costly as a pass over a mesh.

namespace oscar::inline base {

/// Exported, so that late libraries share this variable instead of getting a copy.
[[gnu::visibility("default")]] extern bool are_assertions_on;

/// Prints the rule and where it was broken, and aborts.
[[noreturn, gnu::cold]] void fail_assertion(const char* condition, const char* rule, const char* file,
                                            int line);

}  // namespace oscar::inline base

/// `rule` says in a few words what must hold. The condition must have no side effects.
#define OSCAR_ASSERT(condition, rule)                                         \
    (__builtin_expect(::oscar::are_assertions_on, 0) && !(condition)          \
         ? ::oscar::fail_assertion(#condition, rule, __FILE_NAME__, __LINE__) \
         : void())
