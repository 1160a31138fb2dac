#include "renderers/vtk/headless_window.hpp"

// clang-format off
#include <vtkVersionMacros.h>
// Before any other GL header.
#if VTK_VERSION_NUMBER < VTK_VERSION_CHECK(9, 4, 0)
#include <vtk_glew.h>
#else
#include <vtk_glad.h>
#endif
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
// clang-format on
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>

#include "base/error.hpp"

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace oscar::renderers {
namespace {

/// The EGL displays to try: each GPU's, then Mesa's, which falls back to software rendering.
std::vector<EGLDisplay> displays() {
    const auto list_devices =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto describe =
        reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (list_devices != nullptr && describe != nullptr && std::getenv("LIBGL_ALWAYS_SOFTWARE") == nullptr)
        list_devices(devices.size(), devices.data(), &count);
    std::vector<EGLDisplay> found;
    for (EGLint i = 0; i < count; ++i) {
        const char* extensions = describe(devices[i], EGL_EXTENSIONS);
        if (extensions != nullptr &&
            std::string_view(extensions).find("EGL_MESA_device_software") == std::string_view::npos)
            found.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
    }
    found.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr));
    return found;
}

class Context {
public:
    Context() {
        constexpr std::array<EGLint, 7> attributes{EGL_CONTEXT_MAJOR_VERSION,
                                                   3,
                                                   EGL_CONTEXT_MINOR_VERSION,
                                                   2,
                                                   EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                                   EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                                   EGL_NONE};
        for (EGLDisplay display : displays()) {
            if (context_ != EGL_NO_CONTEXT || eglInitialize(display, nullptr, nullptr) != EGL_TRUE ||
                eglBindAPI(EGL_OPENGL_API) != EGL_TRUE)
                continue;
            display_ = display;
            context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
        }
        if (context_ == EGL_NO_CONTEXT) {
            throw Error("the VTK renderer finds no OpenGL driver")
                .hint("install libegl-mesa0 and libgl1-mesa-dri, or use --renderer raytracer");
        }
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        use([&] { eglDestroyContext(display_, context_); });
    }

    /// Does `work` with the context current. Mesa keeps state for each thread that has used it, and freeing
    /// that races with the end of the process; so the thread is one of our own, and has ended by the return.
    void use(const std::function<void()>& work) const {
        std::async(std::launch::async, [&] {
            struct Current {
                ~Current() { eglReleaseThread(); }
            } const current;
            eglBindAPI(EGL_OPENGL_API);
            eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
            work();
        }).get();
    }

private:
    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLContext context_ = EGL_NO_CONTEXT;
};

/// Debian's VTK has no window for EGL, and its usual one aborts without a display. This one is only ever used
/// while the context is current.
class Window final : public vtkGenericOpenGLRenderWindow {
public:
    Window(const Window&) = delete;

    static Window* New() {
        auto* window = new Window;
        window->InitializeObjectBase();
        window->SetOwnContext(0);
        window->SetOffScreenRendering(1);
        window->SetFrameBlitModeToNoBlit();
        window->SetReadyForRendering(true);
        window->SetMultiSamples(0);
        window->SetAlphaBitPlanes(1);
        return window;
    }

    void MakeCurrent() override {}
    bool IsCurrent() override { return true; }
    int SupportsOpenGL() override { return 1; }
    vtkTypeBool IsDirect() override { return 1; }

#if VTK_VERSION_NUMBER < VTK_VERSION_CHECK(9, 4, 0)
    /// GLEW reports the lack of an X display as a failure, although it has loaded all that is needed.
    void OpenGLInitContext() override {
        if (!Initialized) {
            const GLenum result = glewInit();
            GlewInitValid = Initialized =
                (result == GLEW_OK || result == GLEW_ERROR_NO_GLX_DISPLAY) && GLEW_VERSION_3_2 != 0;
            MaximumHardwareLineWidth = 1;
        }
        vtkGenericOpenGLRenderWindow::OpenGLInitContext();
    }
#else
    void OpenGLInitContext() override {
        SetOpenGLSymbolLoader([](void* /*unused*/, const char* name) { return eglGetProcAddress(name); },
                              nullptr);
        vtkGenericOpenGLRenderWindow::OpenGLInitContext();
    }
#endif

private:
    Window() = default;
};

}  // namespace

struct HeadlessWindow::State {
    Context context;
    vtkSmartPointer<Window> window;
    vtkSmartPointer<vtkRenderer> renderer;
    std::string driver;
    int longest_side = 0;
};

HeadlessWindow::HeadlessWindow()
    : state_(std::async(std::launch::async, [] { return std::make_unique<State>(); }).get()) {
    state_->context.use([&] {
        state_->window = vtkSmartPointer<Window>::New();
        state_->window->OpenGLInitContext();
        for (const GLenum name : {GL_RENDERER, GL_VERSION})
            state_->driver += reinterpret_cast<const char*>(glGetString(name));
        glGetIntegerv(GL_MAX_TEXTURE_SIZE, &state_->longest_side);
        state_->renderer = vtkSmartPointer<vtkRenderer>::New();
        state_->window->AddRenderer(state_->renderer);
    });
}

HeadlessWindow::~HeadlessWindow() {
    state_->context.use([&] {
        state_->window->Finalize();
        state_->window = nullptr;
        state_->renderer = nullptr;
    });
}

const std::string& HeadlessWindow::driver() const {
    return state_->driver;
}

int HeadlessWindow::longest_side() const {
    return state_->longest_side;
}

Image HeadlessWindow::draw(Size size, const std::function<void(vtkRenderer&)>& set_up,
                           std::vector<float>* depths) {
    const vtkNew<vtkUnsignedCharArray> pixels;
    state_->context.use([&] {
        state_->window->SetSize(size.width, size.height);
        set_up(*state_->renderer);
        state_->window->Render();
        if (state_->window->GetRGBACharPixelData(0, 0, size.width - 1, size.height - 1, 1, pixels) !=
            VTK_OK) {
            throw Error("OpenGL could not draw this picture")
                .hint("try a smaller --size, or --renderer raytracer");
        }
        if (depths == nullptr) return;
        std::vector<float> buffer(static_cast<std::size_t>(size.width) * size.height);
        state_->window->GetZbufferData(0, 0, size.width - 1, size.height - 1, buffer.data());
        vtkCamera& camera = *state_->renderer->GetActiveCamera();
        const double near = camera.GetClippingRange()[0];
        const double far = camera.GetClippingRange()[1];
        const bool is_parallel = camera.GetParallelProjection() != 0;
        const double behind = camera.GetPosition()[2];
        for (std::size_t i = 0; i < buffer.size(); ++i) {
            const double z = buffer[(size.height - 1 - i / size.width) * size.width + i % size.width];
            depths->push_back(z >= 1
                                  ? INFINITY
                                  : static_cast<float>((is_parallel ? near + z * (far - near)
                                                                    : near * far / (far - z * (far - near))) -
                                                       behind));
        }
    });
    Image image(size);
    for (int row = 0; row < size.height; ++row) {  // OpenGL's first row is the bottom one
        std::copy_n(pixels->GetPointer(0) + row * image.row_bytes(), image.row_bytes(),
                    image.pixel(0, size.height - 1 - row));
    }
    return image;
}

}  // namespace oscar::renderers
