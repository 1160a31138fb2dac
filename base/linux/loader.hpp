#pragma once

// Questions for glibc's dynamic loader. "Our module" is the loaded file that holds this code: the program,
// the tests' program, or a shared library that some other program has loaded.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oscar::inline base {

/// The folders in which the loader looks for our module's libraries, in its order. They include the module's
/// run path, with `$ORIGIN` replaced.
std::vector<std::string> library_search_path();

/// Lets libraries that are loaded from now on call into our module, even if it was loaded privately, as
/// Python loads its extensions.
void export_module_symbols();

/// The ELF notes of our module, and of the loaded libraries whose names start with one of `prefixes`. They
/// hold each file's build id, which the linker derives from its content.
std::string build_notes(const std::vector<std::string_view>& prefixes);

/// The kernel's bits for what the processor can do.
std::uint64_t processor_capabilities();

}  // namespace oscar::inline base
