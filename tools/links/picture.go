package links

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"strings"

	"github.com/boombuler/barcode/qr"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	// pictureWidth prints at about 7 cm and 300 dpi.
	pictureWidth = 820
	// quietZone is the margin, in modules, that the QR standard asks for.
	quietZone            = 4
	textSize, lineHeight = 38, 50
	textMargin           = 40
)

// drawQR returns a PNG of url with captions beneath it. Each module is a whole number of pixels, so that
// edges stay sharp.
func drawQR(url string, captions ...string) ([]byte, error) {
	code, err := qr.Encode(url, qr.M, qr.Auto)
	if err != nil {
		return nil, err
	}
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: textSize, DPI: 72})
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, caption := range captions {
		lines = append(lines, wrap(face, caption)...)
	}
	modules := code.Bounds().Dx()
	scale := pictureWidth / (modules + 2*quietZone)
	margin := (pictureWidth - modules*scale) / 2
	picture := image.NewGray(image.Rect(0, 0, pictureWidth,
		pictureWidth+len(lines)*lineHeight+min(len(lines), 1)*textMargin))
	draw.Draw(picture, picture.Bounds(), image.White, image.Point{}, draw.Src)
	for y := range modules {
		for x := range modules {
			module := image.Rect(0, 0, scale, scale).Add(image.Pt(margin+x*scale, margin+y*scale))
			draw.Draw(picture, module, image.NewUniform(code.At(x, y)), image.Point{}, draw.Src)
		}
	}
	pen := font.Drawer{Dst: picture, Src: image.Black, Face: face}
	for i, line := range lines {
		pen.Dot = fixed.P((pictureWidth-pen.MeasureString(line).Round())/2, pictureWidth+textSize+i*lineHeight)
		pen.DrawString(line)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

// wrap breaks text into lines that fit, leaving out what the typeface cannot draw.
func wrap(face font.Face, text string) (lines []string) {
	drawable := func(r rune) rune {
		if _, ok := face.GlyphAdvance(r); !ok {
			return -1
		}
		return r
	}
	// The typeface has no colón sign, and a price must not lose its currency.
	text = strings.NewReplacer("₡", "CRC ").Replace(text)
	rest := []rune(strings.Join(strings.Fields(strings.Map(drawable, text)), " "))
	for len(rest) > 0 {
		end := len(rest)
		for end > 1 && font.MeasureString(face, string(rest[:end])).Ceil() > pictureWidth-2*textMargin {
			end--
		}
		line := string(rest[:end])
		if space := strings.LastIndexByte(line, ' '); end < len(rest) && rest[end] != ' ' && space > 0 {
			line = line[:space]
		}
		lines = append(lines, line)
		rest = []rune(strings.TrimSpace(string(rest)[len(line):]))
	}
	return lines
}
