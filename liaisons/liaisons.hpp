#pragma once

namespace oscar {

class Director;

/// Declares every class in this folder, and gives the production their readers. After `declare_classes`.
void declare_liaisons(Director& director);

}  // namespace oscar
