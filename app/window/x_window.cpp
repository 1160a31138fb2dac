#include <poll.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <map>

#include "app/window/display_window.hpp"
#include "base/error.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "classes/controls/key_names.hpp"
// Last, since its macros have everyday names.
#include <X11/XKBlib.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include <utility>

namespace oscar::app {

namespace {

using Kind = WindowEvent::Kind;

class XWindow final : public DisplayWindow {
public:
    XWindow() : display_(XOpenDisplay(nullptr), XCloseDisplay) {
        if (!display_)
            throw Error("--window needs a display, and none can be opened")
                .hint("leave it out to write a film");
        Display* display = display_.get();
        const int screen = DefaultScreen(display);
        if (DefaultDepth(display, screen) < 24 || DefaultVisual(display, screen)->red_mask != 0xFF0000)
            throw Error("--window needs a display with 24-bit colour");
        // Otherwise Xlib ends the process, if another program destroys the window while it is being drawn.
        XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
        XkbSetDetectableAutoRepeat(display, True, nullptr);
    }

    void open(Size size) override {
        Display* display = display_.get();
        const int screen = DefaultScreen(display);
        const double fit = std::min({0.9 * DisplayWidth(display, screen) / size.width,
                                     0.9 * DisplayHeight(display, screen) / size.height, 1.0});
        size_ = {std::max(static_cast<int>(size.width * fit), 1),
                 std::max(static_cast<int>(size.height * fit), 1)};
        window_ = XCreateSimpleWindow(display, RootWindow(display, screen), 0, 0, size_.width, size_.height,
                                      0, 0, BlackPixel(display, screen));
        XSelectInput(display, window_,
                     ExposureMask | KeyPressMask | KeyReleaseMask | ButtonPressMask | ButtonReleaseMask |
                         PointerMotionMask | EnterWindowMask | LeaveWindowMask | FocusChangeMask |
                         StructureNotifyMask);
        delete_window_atom_ = XInternAtom(display, "WM_DELETE_WINDOW", False);
        XSetWMProtocols(display, window_, &delete_window_atom_, 1);
        XSetLocaleModifiers("@im=none");
        input_method_.reset(XOpenIM(display, nullptr, nullptr, nullptr));
        if (input_method_)
            input_context_.reset(XCreateIC(input_method_.get(), XNInputStyle,
                                           XIMPreeditNothing | XIMStatusNothing, XNClientWindow, window_,
                                           nullptr));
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
        if (events_.empty() && XPending(display_.get()) == 0)
            poll(&connection, 1, static_cast<int>(seconds * 1000));
        while (events_.empty() && XPending(display_.get()) > 0) {
            XEvent event;
            XNextEvent(display_.get(), &event);
            translate(event);
        }
        if (events_.empty()) return std::nullopt;
        WindowEvent first = std::move(events_.front());
        events_.pop_front();
        return first;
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

    /// Empty for a key that has no name.
    std::string name_of_key(XKeyEvent event) const {
        event.state &= ~ControlMask;
        std::array<char, 32> typed{};
        KeySym symbol = NoSymbol;
        const int length = input_context_
                               ? Xutf8LookupString(input_context_.get(), &event, typed.data(), typed.size(),
                                                   &symbol, nullptr)
                               : XLookupString(&event, typed.data(), typed.size(), &symbol, nullptr);
        const char* x_name = XKeysymToString(symbol);
        const std::string name =
            classes::key_named_by_x(x_name != nullptr ? x_name : "")
                .value_or(as_utf8({typed.data(), std::min<std::size_t>(length, typed.size())}));
        return classes::is_key_name(name) ? name : "";
    }

    /// A key keeps the name with which it went down, whatever Shift does meanwhile.
    void press_key(const XKeyEvent& event) {
        const std::string name = name_of_key(event);
        if (name.empty()) return;
        const auto [held, is_new] = held_keys_.try_emplace(event.keycode, name);
        events_.push_back({.kind = is_new ? Kind::key_down : Kind::key_repeat,
                           .key = held->second,
                           .has_control = (event.state & ControlMask) != 0});
    }

    void release_key(unsigned code) {
        if (auto held = held_keys_.extract(code)) events_.push_back({Kind::key_up, std::move(held.mapped())});
    }

    WindowEvent& add_pointer_event(Kind kind, int x, int y, unsigned state) {
        // The middle of the pixel.
        const Vec2 position = Vec2(x, y) + 0.5 - Vec2(size_.width, size_.height) / 2.0;
        return events_.emplace_back(
            WindowEvent{kind, "", position, position - std::exchange(pointer_, position),
                        (state & (Button2Mask | Button3Mask | ShiftMask)) != 0, (state & ControlMask) != 0});
    }

    void translate_button(const XButtonEvent& event) {
        const bool is_press = event.type == ButtonPress;
        if (event.button <= Button3) {
            // The left button goes up as itself, even if Shift has come down since.
            add_pointer_event(is_press ? Kind::pressed : Kind::released, event.x, event.y, event.state)
                .is_secondary = event.button != Button1 || (is_press && (event.state & ShiftMask) != 0);
        } else if (is_press && event.button <= Button5) {
            add_pointer_event(Kind::wheel, event.x, event.y, event.state).motion = {
                0, event.button == Button4 ? 1 : -1};
        }
    }

    void translate(XEvent& event) {
        constexpr unsigned any_button = Button1Mask | Button2Mask | Button3Mask;
        switch (event.type) {
            case Expose: paint(); break;
            case ConfigureNotify:
                if (const Size size{event.xconfigure.width, event.xconfigure.height};
                    std::exchange(size_, size) != size)
                    events_.push_back({Kind::resized});
                break;
            case ClientMessage:
                if (static_cast<Atom>(event.xclient.data.l[0]) == delete_window_atom_)
                    events_.push_back({Kind::closed});
                break;
            case DestroyNotify: events_.push_back({Kind::closed}); break;
            case KeyPress: press_key(event.xkey); break;
            case KeyRelease: release_key(event.xkey.keycode); break;
            case FocusOut:
                while (!held_keys_.empty()) release_key(held_keys_.begin()->first);
                break;
            case ButtonPress:
            case ButtonRelease: translate_button(event.xbutton); break;
            case MotionNotify:
                add_pointer_event((event.xmotion.state & any_button) != 0 ? Kind::dragged : Kind::moved,
                                  event.xmotion.x, event.xmotion.y, event.xmotion.state);
                break;
            case EnterNotify:
            case LeaveNotify:
                if ((event.xcrossing.state & any_button) == 0)
                    add_pointer_event(event.type == EnterNotify ? Kind::moved : Kind::left, event.xcrossing.x,
                                      event.xcrossing.y, 0);
                break;
            default: break;
        }
    }

    std::unique_ptr<Display, int (*)(Display*)> display_;
    std::unique_ptr<std::remove_pointer_t<XIM>, int (*)(XIM)> input_method_{nullptr, XCloseIM};
    std::unique_ptr<std::remove_pointer_t<XIC>, void (*)(XIC)> input_context_{nullptr, XDestroyIC};
    Window window_ = 0;
    Atom delete_window_atom_ = 0;
    Size size_;
    Size shown_{0, 0};
    std::vector<std::uint32_t> pixels_;
    Vec2 pointer_{0};
    std::map<unsigned, std::string> held_keys_;  ///< By their codes.
    std::deque<WindowEvent> events_;
};

}  // namespace

std::unique_ptr<DisplayWindow> make_display_window() {
    return std::make_unique<XWindow>();
}
OSCAR_LATE_EXPORT(make_display_window);

}  // namespace oscar::app
