#pragma once

// A small XML file, parsed whole, whose elements can be located for error messages.

#include <pugixml.hpp>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::formats {

class XmlFile {
public:
    /// A file that lacks the `closing` tag is parsed as far as it goes. Other damage throws.
    XmlFile(const DataFile& file, std::string_view closing);

    Location locate(const pugi::xml_node& node) const { return locate(node.offset_debug()); }
    /// Cheap, unlike `locate`, which counts lines.
    SourceSpan span_of(const pugi::xml_node& node) const { return span_of(node.offset_debug()); }
    Location end() const { return {.file = source_->name, .line = locate(std::ssize(source_->text)).line}; }

    pugi::xml_document document;
    bool is_truncated = false;

private:
    SourceSpan span_of(std::ptrdiff_t offset) const;
    Location locate(std::ptrdiff_t offset) const { return span_of(offset).locate(); }

    std::shared_ptr<const Source> source_;
};

}  // namespace oscar::formats
