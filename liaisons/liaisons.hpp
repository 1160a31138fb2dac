#pragma once

namespace oscar {

class Director;

/// Declares every class in this folder. After `declare_classes`.
void declare_liaisons(Director& director);

}  // namespace oscar
