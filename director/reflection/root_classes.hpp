#pragma once

namespace oscar {

class Director;

/// Declares OBJECT and CLASS.
void declare_root_classes(Director& director);

}  // namespace oscar
