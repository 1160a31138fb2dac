#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/file.hpp"
#include "formats/input/data_file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class HostilePacking : public Workspace {
protected:
    /// Rows that differ, so that they do not shrink to nothing.
    static std::string write_rows(int count) {
        std::string rows = "t,v\n";
        for (int row = 0; row < count; ++row) rows += fmt::format("{},{}\n", row, row * 7919 % 10007);
        write("rows.csv", rows);
        return rows;
    }
    static std::string read_unpacked(const std::string& path) {
        return formats::DataFile(path, true).read_all();
    }

    const std::vector<std::string> packers{"gzip", "zstd", "xz", "bzip2"};
};

TEST_F(HostilePacking, EachPackerIsReadWholeInPartsAndFromAPipe) {
    const std::string rows = write_rows(30'000);
    for (const std::string& packer : packers) {
        const Outcome piped =
            shell(fmt::format("{0} <rows.csv >one; (head -c 999 rows.csv | {0}; {0} </dev/null; tail -c "
                              "+1000 rows.csv | {0}) >three; "
                              "{0} </dev/null >none; cat three | oscar inspect /dev/stdin --json",
                              packer));
        EXPECT_THAT(piped.printed, HasSubstr("30000")) << packer << piped.messages;
        EXPECT_TRUE(read_unpacked("one") == rows) << packer;
        EXPECT_TRUE(read_unpacked("three") == rows) << packer;
        EXPECT_EQ(read_unpacked("none"), "") << packer;
        EXPECT_FALSE(formats::DataFile("three", true).is_truncated());
    }
}

TEST_F(HostilePacking, AChangedByteIsNeverAWrongNumber) {
    write_rows(3000);
    for (const std::string& packer : packers) {
        shell(fmt::format("({0} <rows.csv; {0} <rows.csv) >packed", packer));
        const std::string whole = read_file("packed");
        for (const std::size_t at : {whole.size() / 5, whole.size() / 3, whole.size() * 4 / 5}) {
            std::string changed = whole;
            changed[at] ^= 4;
            write("changed", changed);
            EXPECT_THAT([] { read_unpacked("changed"); }, testing::ThrowsMessage<Error>(HasSubstr("damaged")))
                << packer << at;
        }
    }
}

TEST_F(HostilePacking, AGzipFileThatIsCutGivesWhatZcatDoes) {
    write_rows(30'000);
    for (const int length : {300, 5000, 60'000}) {
        shell(fmt::format("gzip <rows.csv | head -c {} >cut.gz; zcat cut.gz >expected", length));
        const formats::DataFile file("cut.gz", true);
        EXPECT_EQ(file.size(), read_file("expected").size());
        EXPECT_TRUE(file.read_all() == read_file("expected")) << length;
        EXPECT_TRUE(file.is_truncated());
    }
}

TEST_F(HostilePacking, CutFilesOfEachCompressorGiveTheirFirstBytes) {
    const std::string rows = write_rows(50'000);
    for (const std::string& packer : packers) {
        shell(packer + " -1 <rows.csv | head -c -2000 >cut");
        const formats::DataFile file("cut", true);
        EXPECT_GT(file.size(), rows.size() / 2) << packer;
        EXPECT_TRUE(rows.starts_with(file.read_all())) << packer;
        EXPECT_TRUE(file.is_truncated()) << packer;
    }
}

TEST_F(HostilePacking, ABombIsRefusedByName) {
    shell(
        "(echo '# vtk DataFile Version 3.0'; head -c 50000000 /dev/zero) | zstd >one; for i in $(seq 400); "
        "do cat one; done >a.vtk.zst");
    const Outcome outcome = shell("ulimit -f 1200000; oscar inspect a.vtk.zst");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, HasSubstr("a.vtk.zst: error: this unpacks to over 500 MB"));
}

TEST_F(HostilePacking, ASeriesMayHaveSomeOfItsFilesCompressed) {
    for (const int step : {2, 10, 30, 100})
        write(fmt::format("run.{}", step), fmt::format("1\n\nC {} 0 0\n", step));
    shell("xz run.2; bzip2 run.10; gzip -k run.30");
    EXPECT_EQ(printed("PARTICLES new: p file= 'run.*' step= 1; print(p.times, p.points);"),
              "(2, 10, 30, 100) ((10, 0, 0),)");
}

using Encodings = Workspace;

TEST_F(Encodings, EachIsDecodedAsTheFileIsOpened) {
    std::string text;
    while (text.size() < 300'000) text += "25 °C, 3 µm², 5 €\n";
    write("plain", text);
    for (const char* command :
         {"iconv -f UTF-8 -t CP1252", "iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-16BE",
          "tr '\\n' '\\r'", "iconv -f UTF-8 -t CP1252 | tr '\\n' '\\r' | xz -1",
          "(printf '\\357\\273\\277'; cat)", "cat"}) {
        shell(fmt::format("cat plain | {} >saved", command));
        EXPECT_TRUE(formats::DataFile("saved", true).read_all() == text) << command;
    }
}

TEST_F(Encodings, RawNumbersAfterAHeaderOfTextAreLeftAlone) {
    const std::string bytes = "# vtk DataFile Version 3.0\nt\nBINARY\nLOOKUP_TABLE default\n\xC8\xB0\xE9\n";
    write("a.vtk", bytes);
    EXPECT_EQ(formats::DataFile("a.vtk", true).read_all(), bytes);
}

TEST_F(Encodings, AScriptAndAModelFromWindowsKeepTheirSigns) {
    write("a.osc", "print(\"25 \xB0\");\r\n");
    EXPECT_EQ(shell("oscar a.osc --no-film").printed, "25 °\n");
    write("a.obj", "mtllib a.mtl\no Geh\xE4use\nusemtl gr\xFCn\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    shell("printf 'newmtl grün\\nKd 0 1 0\\n' | iconv -f UTF-8 -t UTF-16 >a.mtl");
    const Outcome outcome = shell("oscar inspect a.obj");
    EXPECT_THAT(outcome.printed, HasSubstr("Gehäuse"));
    EXPECT_EQ(outcome.messages, "");
}

TEST(EncoderSettings, TextIsWrittenBackAsItWasSaved) {
    using namespace std::string_literals;
    EXPECT_EQ(encoded_like("é\n", "\xFF\xFEx\0\r\0"s), "\xFF\xFE\xE9\0\r\0"s);
    EXPECT_EQ(encoded_like("°\n", "\xB5\n"), "\xB0\n");
    EXPECT_EQ(encoded_like("α\n", "\xB5\n"), "α\n");
}

}  // namespace
}  // namespace oscar::test
