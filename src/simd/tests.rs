//! Every implementation against plain `f32` and `u32` arithmetic.

use super::*;

const AWKWARD: [f32; 16] = {
    let (inf, nan) = (f32::INFINITY, f32::NAN);
    [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, 1e-40, 3e38, inf, -inf, nan, 0.1, -7.75, 4e9, -4e9, 1e-3]
};

fn on_every_machine<K: Kernel<Output = ()> + Copy>(kernel: K) {
    for isa in Isa::available() {
        let machine = Machine::new(isa).unwrap();
        machine.run_wide(kernel);
        machine.run_scalar(kernel);
    }
}

macro_rules! lanes_test {
    ($name:ident, $body:block) => {
        #[test]
        fn $name() {
            #[derive(Clone, Copy)]
            struct Test;
            impl Kernel for Test {
                type Output = ();
                fn run<L: Lanes>(self) $body
            }
            on_every_machine(Test);
        }
    };
}

lanes_test!(minimum_and_maximum_are_compare_and_select, {
    for at in (0..16).step_by(L::WIDTH) {
        for b in AWKWARD {
            let lanes = Float::<L>::load(&AWKWARD[at..]);
            for (lane, &a) in AWKWARD[at..at + L::WIDTH].iter().enumerate() {
                let (least, most) = (if a < b { a } else { b }, if a > b { a } else { b });
                assert_eq!(lanes.min(b).to_array()[lane].to_bits(), least.to_bits());
                assert_eq!(lanes.max(b).to_array()[lane].to_bits(), most.to_bits());
                assert_eq!(lanes.le(b).bits() >> lane & 1 == 1, a <= b);
            }
        }
    }
});

lanes_test!(floor_rounds_down, {
    for x in [-2.5f32, -2.0, -0.0, 0.99, 7.0, 1e6 + 0.5] {
        assert_eq!(Float::<L>::splat(x).floor().to_array()[0] as i32, x.floor() as i32);
    }
});

lanes_test!(bits_reverse, {
    let reversed = (Int::<L>::lane_numbers() * 0x9e37_79b9 + 5).reverse_bits().to_array();
    for (lane, &bits) in (0u32..).zip(&reversed[..L::WIDTH]) {
        assert_eq!(bits, (lane.wrapping_mul(0x9e37_79b9) + 5).reverse_bits());
    }
});

lanes_test!(rows_become_columns_and_back, {
    let rows: Vec<[u32; 8]> = (0..16).map(|r| std::array::from_fn(|c| r * 8 + c as u32)).collect();
    let columns = from_rows::<L>(&rows);
    for (c, column) in columns.iter().enumerate() {
        assert!(column.eq(Int::lane_numbers() * 8 + c as u32).all());
    }
    let mut back = vec![[0; 8]; L::WIDTH];
    to_rows(columns, &mut back);
    assert_eq!(back, rows[..L::WIDTH]);
});

fn contents<L: Lanes>(queue: &Queue<L, Int<L>>) -> Vec<u32> {
    let lanes_of = |(live, numbers): (Mask<L>, Int<L>)| numbers.to_array()[..live.count()].to_vec();
    queue.groups().flat_map(|at| lanes_of(queue.get(at))).collect()
}

lanes_test!(a_queue_packs_the_chosen_lanes_in_order, {
    let mut queue = Queue::<L, Int<L>>::default();
    for first in (0..96).step_by(L::WIDTH) {
        let numbers = Int::lane_numbers() + first;
        queue.push(numbers.has(5), numbers);
    }
    assert_eq!(contents(&queue), (0..96).filter(|n| n & 5 != 0).collect::<Vec<_>>());
});

lanes_test!(postponed_records_follow_all_the_others, {
    for count in [16, 96] {
        let mut queue = Queue::<L, Int<L>>::default();
        for first in (0..count).step_by(L::WIDTH) {
            let numbers = Int::lane_numbers() + first;
            queue.push_or_postpone(numbers.has(5), numbers.has(2), numbers);
        }
        queue.push_postponed();
        let mut expected: Vec<u32> = (0..count).filter(|n| n & 5 != 0).collect();
        expected.sort_by_key(|n| n & 2);
        assert_eq!(contents(&queue), expected);
    }
});

lanes_test!(a_look_up_past_the_end_reads_the_last_word, {
    for (index, word) in [(1, 20), (3, 30), (1 << 31, 30), (u32::MAX, 30)] {
        assert!(Int::<L>::splat(index).look_up(&[10, 20, 30]).eq(word).all());
    }
});

#[test]
fn a_refusal_of_avx512_names_the_missing_features() {
    let said = super::isa::lack(Isa::Avx512, &["avx512bw", "avx512vl"], Isa::Avx2);
    assert!(said.contains("lacks avx512bw, avx512vl") && said.ends_with("avx2"), "{said}");
}
