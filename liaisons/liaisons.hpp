#pragma once

// The entry point of liaisons/: the script classes that read data, run programs and simulate physics.

namespace oscar::inline director {
class Director;
}

namespace oscar::liaisons {

/// Declares every class in this folder. Call it after `declare_classes`.
void declare_liaisons(Director& director);

}  // namespace oscar::liaisons
