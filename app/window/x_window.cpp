#include <poll.h>

#include <algorithm>
#include <cstdlib>

#include "app/window/display_window.hpp"
#include "base/error.hpp"
#include "base/late_library.hpp"
// Last, since its macros have everyday names.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include <utility>

namespace oscar::app {

namespace {

using Kind = WindowEvent::Kind;

class XWindow final : public DisplayWindow {
public:
    explicit XWindow(Size size) : display_(XOpenDisplay(nullptr), XCloseDisplay) {
        if (!display_)
            throw Error("--window needs a display, and none can be opened")
                .hint("leave it out to write a film");
        Display* display = display_.get();
        const int screen = DefaultScreen(display);
        if (DefaultDepth(display, screen) < 24 || DefaultVisual(display, screen)->red_mask != 0xFF0000)
            throw Error("--window needs a display with 24-bit colour");
        const double fit = std::min({0.9 * DisplayWidth(display, screen) / size.width,
                                     0.9 * DisplayHeight(display, screen) / size.height, 1.0});
        size_ = {std::max(static_cast<int>(size.width * fit), 1),
                 std::max(static_cast<int>(size.height * fit), 1)};
        window_ = XCreateSimpleWindow(display, RootWindow(display, screen), 0, 0, size_.width, size_.height,
                                      0, 0, BlackPixel(display, screen));
        XSelectInput(display, window_,
                     ExposureMask | KeyPressMask | ButtonPressMask | ButtonReleaseMask | ButtonMotionMask |
                         StructureNotifyMask);
        delete_window_atom_ = XInternAtom(display, "WM_DELETE_WINDOW", False);
        XSetWMProtocols(display, window_, &delete_window_atom_, 1);
        XMapWindow(display, window_);
    }

    Size size() const override { return size_; }

    void show(const Image& image) override {
        if (image.size != shown_) XClearWindow(display_.get(), window_);
        shown_ = image.size;
        pixels_.resize(image.pixels.size() / Image::channels);
        for (std::size_t i = 0; i < pixels_.size(); ++i) {
            const std::uint8_t* pixel = &image.pixels[i * Image::channels];
            const unsigned background = 255U - pixel[3];
            pixels_[i] = std::min(pixel[0] + background, 255U) << 16U |
                         std::min(pixel[1] + background, 255U) << 8U | std::min(pixel[2] + background, 255U);
        }
        paint();
    }

    void set_title(const std::string& title) override {
        Xutf8SetWMProperties(display_.get(), window_, title.c_str(), title.c_str(), nullptr, 0, nullptr,
                             nullptr, nullptr);
    }

    std::optional<WindowEvent> next_event(double seconds) override {
        pollfd connection{ConnectionNumber(display_.get()), POLLIN, 0};
        if (XPending(display_.get()) == 0) poll(&connection, 1, static_cast<int>(seconds * 1000));
        while (XPending(display_.get()) > 0) {
            XEvent event;
            XNextEvent(display_.get(), &event);
            if (std::optional<WindowEvent> known = translate(event)) return known;
        }
        return std::nullopt;
    }

private:
    void paint() {
        if (pixels_.empty()) return;
        Display* display = display_.get();
        const int screen = DefaultScreen(display);
        XImage* image =
            XCreateImage(display, DefaultVisual(display, screen), DefaultDepth(display, screen), ZPixmap, 0,
                         reinterpret_cast<char*>(pixels_.data()), shown_.width, shown_.height, 32, 0);
        XPutImage(display, window_, DefaultGC(display, screen), image, 0, 0, (size_.width - shown_.width) / 2,
                  (size_.height - shown_.height) / 2, shown_.width, shown_.height);
        image->data = nullptr;
        XDestroyImage(image);
        XFlush(display);
    }

    std::optional<WindowEvent> translate(XEvent& event) {
        switch (event.type) {
            case Expose: paint(); break;
            case ConfigureNotify:
                if (const Size size{event.xconfigure.width, event.xconfigure.height};
                    std::exchange(size_, size) != size)
                    return WindowEvent{Kind::resized};
                break;
            case ClientMessage:
                if (static_cast<Atom>(event.xclient.data.l[0]) == delete_window_atom_)
                    return WindowEvent{Kind::closed};
                break;
            case KeyPress:
                if (const char* name = XKeysymToString(XLookupKeysym(&event.xkey, 0)))
                    return WindowEvent{Kind::key, name};
                break;
            case ButtonPress:
                pointer_ = {event.xbutton.x, event.xbutton.y};
                if (event.xbutton.button == Button4 || event.xbutton.button == Button5)
                    return WindowEvent{Kind::wheel, "", {0, event.xbutton.button == Button4 ? 1 : -1}};
                break;
            case ButtonRelease: return WindowEvent{Kind::released};
            case MotionNotify: {
                const Vec2 position(event.xmotion.x, event.xmotion.y);
                return WindowEvent{Kind::dragged, "", position - std::exchange(pointer_, position),
                                   (event.xmotion.state & (Button2Mask | Button3Mask | ShiftMask)) != 0};
            }
            default: break;
        }
        return std::nullopt;
    }

    std::unique_ptr<Display, int (*)(Display*)> display_;
    Window window_ = 0;
    Atom delete_window_atom_ = 0;
    Size size_;
    Size shown_{0, 0};
    std::vector<std::uint32_t> pixels_;
    Vec2 pointer_{0};
};

}  // namespace

std::unique_ptr<DisplayWindow> open_display_window(Size size) {
    return std::make_unique<XWindow>(size);
}
OSCAR_LATE_EXPORT(open_display_window);

}  // namespace oscar::app
