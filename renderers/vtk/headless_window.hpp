#pragma once

#include <functional>
#include <memory>
#include <string>

#include "stage/image.hpp"

class vtkRenderer;

namespace oscar {

/// An OpenGL context from EGL, which needs no X server, and the VTK window that draws into it.
class HeadlessWindow {
public:
    HeadlessWindow();
    HeadlessWindow(const HeadlessWindow&) = delete;
    HeadlessWindow& operator=(const HeadlessWindow&) = delete;
    ~HeadlessWindow();

    /// The driver's names for itself.
    const std::string& driver() const;
    /// The longest side of a picture that the driver can draw.
    int longest_side() const;

    /// Lets `arrange` change the renderer while the context is current, and draws.
    /// `depths`, unless it is null, gets how far in front of the camera the opaque things are, or infinity.
    Image draw(Size size, const std::function<void(vtkRenderer&)>& arrange, std::vector<float>* depths);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar
