#pragma once

// An OpenGL context from EGL, which needs no X server, and the VTK window that draws into it.

#include <functional>
#include <memory>
#include <string>

#include "stage/image.hpp"

class vtkRenderer;

namespace oscar::renderers {

class HeadlessWindow {
public:
    HeadlessWindow();
    HeadlessWindow(const HeadlessWindow&) = delete;
    HeadlessWindow& operator=(const HeadlessWindow&) = delete;
    ~HeadlessWindow();

    /// The driver's GL_RENDERER and GL_VERSION strings.
    const std::string& driver() const;
    /// The longest side of a picture that the driver can draw.
    int longest_side() const;

    /// Calls `set_up` on the renderer while the context is current, and draws. `depths`, unless it is null,
    /// receives the depth of the opaque surface at each pixel, or infinity.
    Image draw(Size size, const std::function<void(vtkRenderer&)>& set_up, std::vector<float>* depths);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar::renderers
