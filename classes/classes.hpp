#pragma once

namespace oscar {

class Director;

/// Declares every class in this folder. The director must have been given a Production.
void declare_classes(Director& director);

/// Warns of what a finished script made and never used.
void warn_of_unused(Director& director);

}  // namespace oscar
