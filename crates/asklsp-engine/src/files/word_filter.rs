//! A Bloom filter of a file's words, so that a search reads only the files that may match.

use asklsp_text::words;
use xxhash_rust::xxh3::xxh3_64;

/// About one file in 5,000 is read in vain.
const BITS_PER_WORD: usize = 20;

pub(super) struct WordFilter(Box<[u64]>);

/// The hashes of distinct words.
pub(super) type Words = foldhash::HashSet<u64>;

/// A name, prepared for testing against many filters.
pub(super) struct Needle(Vec<u64>);

impl Needle {
    pub fn new(name: &str) -> Needle {
        Needle(hashes(name).collect())
    }
}

pub(super) fn hashes(text: &str) -> impl Iterator<Item = u64> {
    words::all(text).map(|word| xxh3_64(&text.as_bytes()[word.range()]))
}

impl WordFilter {
    pub(super) fn new(distinct: &Words) -> WordFilter {
        let mut blocks = vec![0; (distinct.len() * BITS_PER_WORD).div_ceil(64).max(1)];
        for &hash in distinct {
            for (block, bits) in probes(hash, blocks.len()) {
                blocks[block] |= bits;
            }
        }
        WordFilter(blocks.into())
    }

    pub fn may_hold(&self, needle: &Needle) -> bool {
        let mut probes = needle.0.iter().flat_map(|&hash| probes(hash, self.0.len()));
        probes.all(|(block, bits)| self.0[block] & bits == bits)
    }
}

/// Two blocks with four bits in each, so that most tests cost one read of memory.
fn probes(hash: u64, blocks: usize) -> [(usize, u64); 2] {
    [hash, hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32)].map(|hash| {
        // The high half of the hash picks the block, and six bits of the low half pick each bit.
        let block = ((hash >> 32) * blocks as u64) >> 32;
        let bits = (0..4).fold(0, |bits, nth| bits | 1 << (hash >> (6 * nth) & 63));
        (block as usize, bits)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_every_word_and_few_others() {
        let text: String = (0..500).map(|n| format!("word{n}(")).collect();
        let filter = WordFilter::new(&hashes(&text).collect());
        let holds = |n: &u32| filter.may_hold(&Needle::new(&format!("word{n}")));
        assert_eq!((0..500).filter(holds).count(), 500);
        assert!((500..20_500).filter(holds).count() < 30);
    }
}
