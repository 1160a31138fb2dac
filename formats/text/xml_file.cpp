#include "formats/text/xml_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::formats {

XmlFile::XmlFile(const DataFile& file, std::string_view closing)
    : source_(std::make_shared<const Source>(Source{file.path, file.read_all()})) {
    const std::string& text = source_->text;
    is_truncated = text.find(closing) == std::string::npos;
    const std::size_t length = is_truncated ? text.rfind('>') + 1 : text.size();
    const auto result = document.load_buffer(text.data(), length, pugi::parse_default, pugi::encoding_utf8);
    if (!result && !is_truncated)
        throw Error("this XML is damaged: " + lower_case(result.description())).at(locate(result.offset));
}

SourceSpan XmlFile::span_of(std::ptrdiff_t offset) const {
    const auto at =
        static_cast<std::uint32_t>(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(source_->text)));
    return {source_, {at, at}};
}

}  // namespace oscar::formats
