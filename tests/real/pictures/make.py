"""Pillow and FFmpeg write pictures and videos of four colours, each held to what its writer shows.

Each line of `expected.txt` is a file, a hundred times its size, and the colours of its quarters.
"""
import io
import os
import struct
import subprocess

import numpy
from PIL import Image, ImageOps

COLORS = numpy.array([[[200, 40, 30], [20, 22, 24]], [[60, 170, 90], [225, 230, 240]]], "uint8")
picture = Image.fromarray(COLORS.repeat(8, 0).repeat(16, 1))
expected = open("expected.txt", "w")


def add(name, shown):
    width, height = shown.size
    quarters = [shown.convert("RGB").getpixel((x * width // 4, y * height // 4)) for y in (1, 3) for x in (1, 3)]
    print(name, 100 * width, 100 * height, *numpy.ravel(quarters), file=expected, flush=True)


def ffmpeg(arguments):
    return subprocess.run(f"ffmpeg -v error -y {arguments}".split(), check=True, stdout=subprocess.PIPE).stdout


for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x112] = orientation
    tagged = picture.copy()
    tagged.info["exif"] = exif.tobytes()
    for ending, options in (("jpg", {"quality": 100, "subsampling": 0}), ("png", {}), ("webp", {"lossless": True}),
                            ("tif", {"compression": "tiff_lzw"})):
        picture.save(f"turned_{orientation}.{ending}", exif=exif, **options)
        add(f"turned_{orientation}.{ending}", ImageOps.exif_transpose(tagged))

grey = picture.convert("L")
deep = Image.fromarray(numpy.array(grey, "uint16") * 257)
for ending in ("png", "tif"):
    for kind, stored, shown in (("grey", grey, grey), ("deep", deep, grey), ("alpha", grey.convert("LA"), grey),
                                ("palette", picture.quantize(4), picture)):
        stored.save(f"{kind}.{ending}")
        add(f"{kind}.{ending}", shown)
for name, mode in (("grey.jpg", "L"), ("cmyk.jpg", "CMYK")):
    picture.convert(mode).save(name, quality=100, subsampling=0)
    add(name, Image.open(name))


def add_video(name, squared="null"):
    shown = ffmpeg(f"-i {name} -vf {squared} -frames 1 -pix_fmt rgb24 -c:v png -f image2pipe -")
    add(name, Image.open(io.BytesIO(shown)))


SOURCE = "-loop 1 -i turned_1.png -frames 2"
for name, options in (("video_full.mkv", "-vf scale=out_range=pc -color_range pc -pix_fmt yuv444p"),
                      ("video_limited.mkv", "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv444p"),
                      ("video_grey.avi", "-pix_fmt gray16le")):
    ffmpeg(f"{SOURCE} {options} -c:v ffv1 {name}")
    add_video(name)
ffmpeg(f"{SOURCE} -qp 0 -vf setsar=1 -pix_fmt yuv444p video.mp4")
ffmpeg("-i video.mp4 -c copy -aspect 3:1 video_wide.mkv")
add_video("video_wide.mkv", "scale=iw*sar:ih")
with open("video.mp4", "rb") as file:
    plain = file.read()
os.remove("video.mp4")
for name, (a, b, c, d) in (("video_turned.mp4", (0, 1, -1, 0)), ("video_mirrored.mp4", (-1, 0, 0, 1)),
                           ("video_transposed.mp4", (0, -1, -1, 0))):
    matrix = plain.index(b"tkhd") + 44
    with open(name, "wb") as file:
        file.write(plain[:matrix] + struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16) + plain[matrix + 20:])
    add_video(name)
