//! A Bloom filter of a file's words, so that a search reads only the files that may match.

use asklsp_text::words;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// About one file in 2,000 is read in vain, of those in the shards that may match.
pub(super) const BITS_IN_A_FILE: usize = 16;
/// About one shard in 100 is opened in vain.
pub(super) const BITS_IN_A_SHARD: usize = 10;
const BLOCK_BYTES: usize = size_of::<u64>();

#[derive(Serialize, Deserialize)]
pub(super) struct WordFilter(#[serde(with = "serde_bytes")] Box<[u8]>);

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
    pub fn new(distinct: &Words, bits_per_word: usize) -> WordFilter {
        let mut blocks = vec![0; (distinct.len() * bits_per_word).div_ceil(64).max(1)];
        for &hash in distinct {
            for (block, bits) in probes(hash, blocks.len()) {
                blocks[block] |= bits;
            }
        }
        WordFilter(blocks.into_iter().flat_map(u64::to_le_bytes).collect())
    }

    pub fn may_hold(&self, needle: &Needle) -> bool {
        let (blocks, _) = self.0.as_chunks::<BLOCK_BYTES>();
        let mut probes = needle.0.iter().flat_map(|&hash| probes(hash, blocks.len()));
        probes.all(|(block, bits)| u64::from_le_bytes(blocks[block]) & bits == bits)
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
        let filter = WordFilter::new(&hashes(&text).collect(), BITS_IN_A_FILE);
        let holds = |n: &u32| filter.may_hold(&Needle::new(&format!("word{n}")));
        assert_eq!((0..500).filter(holds).count(), 500);
        assert!((500..20_500).filter(holds).count() < 30);
    }
}
