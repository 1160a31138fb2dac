#pragma once

// Declares OBJECT and CLASS, the roots of the class hierarchy.

namespace oscar::inline director {

class Director;

void declare_root_classes(Director& director);

}  // namespace oscar::inline director
