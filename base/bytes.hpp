#pragma once

// Some bytes of a file, which may be mapped rather than copied. Copies share them.
//
// Mapped bytes change if their file does, and no zero follows them. So a reader takes an index or a count out
// once, and checks its copy. It keeps no view in its result.

#include <memory>
#include <string>
#include <string_view>

namespace oscar::inline base {

struct Bytes {
    std::string_view view;
    std::shared_ptr<const void> owner;

    static Bytes of(std::string text) {
        auto kept = std::make_shared<const std::string>(std::move(text));
        return {*kept, kept};
    }
};

}  // namespace oscar::inline base
