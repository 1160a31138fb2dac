#pragma once

// Tests VTK's version at compile time, where its interface has changed.

#include <vtkVersionMacros.h>

/// Whether VTK is of that version 9.minor or a later one. For `#if`.
#define OSCAR_VTK_SINCE(minor) (VTK_VERSION_NUMBER >= VTK_VERSION_CHECK(9, minor, 0))
