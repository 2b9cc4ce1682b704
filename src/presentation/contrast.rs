//! Picks the text colour for a brand's accent.

/// Black and white have the same WCAG contrast, 4.58 to 1, on a colour of this luminance.
const TIE: f32 = 0.179;

/// Black or white, whichever is more legible on the sRGB colour `background`.
pub fn legible_on(background: [u8; 3]) -> &'static str {
    let [red, green, blue] = background.map(linear);
    if 0.2126 * red + 0.7152 * green + 0.0722 * blue > TIE { "#000000" } else { "#ffffff" }
}

/// The sRGB transfer function.
fn linear(channel: u8) -> f32 {
    let value = f32::from(channel) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_colours_get_white_and_light_ones_black() {
        for dark in [[0, 0, 0], [0, 0, 255], [59, 85, 230], [0x75; 3]] {
            assert_eq!(legible_on(dark), "#ffffff", "{dark:?}");
        }
        for light in [[255; 3], [255, 255, 0], [255, 0, 0], [0x77; 3]] {
            assert_eq!(legible_on(light), "#000000", "{light:?}");
        }
    }
}
