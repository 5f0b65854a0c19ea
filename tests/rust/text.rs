//! What a model writes: how it is cut into pieces, and what `speakable` leaves of it.

use crate::portable_test;
use crate::random::Random;
use crate::text_laws::{Spoken, assert_speaks_alike, options};
use floorkeeper::voice::Options;

/// Each example is also streamed a unit at a time.
fn spoken(reply: &str, options: &Options) -> Spoken {
    assert_speaks_alike(&reply.encode_utf16().collect::<Vec<_>>(), &[1], options)
}

/// A `|` marks each cut.
fn assert_cuts(examples: &[&str], options: &Options) {
    for example in examples {
        assert_eq!(spoken(&example.replace('|', ""), options).pieces.join("|"), *example);
    }
}

fn assert_said(examples: &[(&str, &str)]) {
    for (written, said) in examples {
        assert_eq!(spoken(written, &options(true, false)).draft, *said, "{written:?}");
    }
}

#[portable_test]
fn a_small_letter_goes_on_with_the_sentence_unless_the_reply_has_no_capitals() {
    let examples = [
        "Bring bread, jam etc. and a knife. |Then go.",
        "\"Is it far?\" she asked. |It was.",
        "Поезд идёт 5 мин. и стоит. |Ждите.",
        "sure. |the train is late! |sorry.",
        "A list:\n|one\n|two",
    ];
    assert_cuts(&examples, &options(false, false));
}

#[portable_test]
fn times_dates_and_ordinals_stay_whole() {
    let examples = [
        "It leaves at 7 p.m. on Sept. 12 from No. 4 Road. |Be early.",
        "Wir öffnen am 2. Juni und im 3. Stock. |Bis dann.",
        "Heute ist Montag 8. Mai, also der 8. Tag.",
        "Termin: 21. Oktober.",
        "That is platform 6. |Shall I book?",
        "It costs $24. |That was in 1999. |20 were sold.",
        "We have seats. |12 are free.",
        "We had 24. |12 are free.",
        "有座. |12个。",
        "Two steps. |1. Pack. |2. Leave.",
    ];
    assert_cuts(&examples, &options(false, false));
}

#[portable_test]
fn an_ordinal_needs_no_article_in_a_language_that_writes_it_with_a_dot() {
    let examples = [
        "Ein Ticket 2. Klasse kostet dreißig Euro. |Gut?",
        "Möchten Sie 1. oder 2. Klasse fahren?",
        "Wir feiern heute unser 100. Jubiläum. |Es begann 1925. |Kommen Sie!",
        "Fahrkarte 2. Klasse",
        "Der Preis (2. Klasse) gilt für 1./2. Mai und 3.–5. Juni.",
        "Sie fahren auf Gleis 7. |Bitte steigen Sie ein.",
        "Jeg rejser på 2. Klasse.",
        "Bu bilet için ayrılan yer 3. Vagon.",
        "Your seat in Zürich is 12. |Board now.",
        "Votre train part du quai 6. |Bon voyage.",
        "It leaves at 9:30. |The score was 2-1. |Good.",
    ];
    assert_cuts(&examples, &options(false, false));
}

#[portable_test]
fn titles_and_abbreviations_of_other_languages_stay_whole() {
    let examples = [
        "Nimm z. B. Bus oder ggf. Bahn, d. h. Linie zwei. |Gut?",
        "Demandez à Mme. Roux ou à M. Petit. |Merci.",
        "La Sra. Vega y el Dr. Ruiz llegan. |¿Vienes?",
        "Chiedi al dott. Neri. |Grazie.",
        "Это в г. Казань на ул. Баумана. |Спасибо.",
        "Ask É. Zola of the U.N. Office.",
        "No, it isn't. |It is 20 °C. |Enjoy.",
    ];
    assert_cuts(&examples, &options(false, false));
}

#[portable_test]
fn ellipses_quotes_and_the_stops_of_other_scripts() {
    let examples = [
        "I think . . . Paris is best.",
        "Let me see… |Yes. |Well... maybe.",
        "\"Stop!\", Tom said. |— Why?",
        "Il dit : « Oui. » |Puis il part.",
        "Er sagt: „Ja.“ |Dann geht er.",
        "他说。|“好。”|走吧。",
        "ٹرین آ گئی۔ |چلیں۔",
        "Գնացքը եկավ։ |Գնանք։",
        "ባቡሩ መጣ።|እንሂድ።",
        "ရထားလာပြီ။|သွားမယ်။",
    ];
    assert_cuts(&examples, &options(false, false));
}

#[portable_test]
fn marks_with_no_letter_never_go_out_alone() {
    assert_cuts(
        &["Done! 🎉", "... Yes.", "One.\n|---\nTwo.", "Hi!🎉 |Go."],
        &options(false, false),
    );
    assert!(spoken("... 🎉 !", &options(false, false)).pieces.is_empty());
}

#[portable_test]
fn a_long_sentence_is_cut_at_a_clause_or_else_between_words_or_else_anywhere() {
    let lengths = |reply: String| -> Vec<usize> {
        let pieces = spoken(&reply, &options(false, false)).pieces;
        pieces.iter().map(|piece| piece.encode_utf16().count()).collect()
    };
    assert_eq!(lengths("one two three four, ".repeat(10)), [200]);
    assert_eq!(lengths("one two three four five six, ".repeat(14)), [174, 174, 58]);
    assert_eq!(lengths(format!("Well, {}", "word ".repeat(50))), [200, 56]);
    assert_eq!(lengths("一二三四五六七八九，".repeat(30)), [200, 100]);
    assert_eq!(lengths("word ".repeat(100)), [200, 200, 100]);
    assert_eq!(lengths("(word) ".repeat(60)), [196, 196, 28]);
    assert_eq!(lengths("語".repeat(450)), [200, 200, 50]);
    assert_eq!(lengths(format!("a{}", "𠮷".repeat(125))), [199, 52]);
    assert_eq!(lengths(format!("Go{}on", "-".repeat(2000))), [200, 152]);
}

#[portable_test]
fn only_the_first_piece_ends_at_an_early_clause_and_only_after_four_words() {
    let examples = [
        "If you travel tonight, |the direct train is best, by far.",
        "Well, of course, it is; |take it.",
        "Yes. |If you travel tonight, take it.",
        "The fare there is 1,200 at 9:30 today.",
        "The best one tonight — |the direct one.",
        "The fare with tax is $20 (or so) today.",
        "好的，如果你今晚出发，|直达车最好，也最快。",
        "如果你今晚出发，直达车最好。",
        "如果你们今晚出发，| 直达车最好。",
    ];
    assert_cuts(&examples, &options(false, true));
    assert_cuts(&["If you travel tonight, take it."], &options(false, false));
}

#[portable_test]
fn emphasis_and_line_marks_go() {
    assert_said(&[
        ("**Nine** is *direct*, __not__ _ten_ or ***six***.", "Nine is direct, not ten or six."),
        ("**_Both_** and (*this*) and ~~that~~ `book_seat`", "Both and (this) and book_seat"),
        ("这是**重点**和*次点*。", "这是重点和次点。"),
        ("## Trains\n- One\n  * Two\n> Three\n1. Four", "Trains\nOne\n  Two\nThree\n1. Four"),
        ("- [x] Packed\n- [ ] Paid", "Packed\nPaid"),
        ("Top\n===\n\n* * *\nEnd\n---", "Top\n\n\n\nEnd\n"),
        ("[1] Top\n  ---\nEnd", "[1] Top\n  \nEnd"),
        ("Five \\* two", "Five * two"),
        ("An *unclosed mark", "An unclosed mark"),
    ]);
}

#[portable_test]
fn a_link_keeps_its_words_and_an_address_its_host() {
    assert_said(&[
        ("See [the map](https://a.example/m_(1) \"A map\").", "See the map."),
        ("![A cat](cat.png) Look [![icon](i.png) here](b).", "Look here."),
        ("See [line [B] here](a), quoi ![sic]", "See line [B] here, quoi ![sic]"),
        ("[sighs\nSee it](a)", "[sighs\nSee it"),
        ("Go to https://a.example/b?c=d_e#f, now.", "Go to a.example, now."),
        ("(<http://ann:secret@a.example/x>) **https://b.example**.", "(a.example) b.example."),
        ("见https://a.example/b。好", "见a.example。好"),
        ("See [the map](https://a.exa and go", "See the map and go"),
        (&format!("A ![dot](data:{}) B", "Q".repeat(900)), "A B"),
    ]);
}

#[portable_test]
fn thoughts_code_and_emoji_go() {
    assert_said(&[
        ("<think>\nHide it.\n</think>\n\nAt nine.", "At nine."),
        ("Yes. <think>Or not", "Yes. "),
        ("</think>Yes, the `<think>` tag.", "Yes, the <think> tag."),
        ("Run:\n````md\n```\nx\n```\n````\nDone.", "Run:\n\nDone."),
        ("Run:\n~~~\nbook(9)", "Run:\n"),
        ("Run ```book(9)``` now.", "Run now."),
        ("Type ``` first.", "Type first."),
        ("👋🏽 Hi 👨‍👩‍👧 all ❤️ of 1️⃣ 🇩🇪", "Hi all of 1 "),
    ]);
}

fn assert_kept(examples: &[&str]) {
    assert_said(&examples.iter().map(|&text| (text, text)).collect::<Vec<_>>());
}

#[portable_test]
fn citations_go() {
    for citation in [
        "[1]",
        "[1][3]",
        "[2, 14]",
        "[1-3]",
        "[^2]",
        "[^pier]",
        "[doc1]",
        "[Source 2]",
        "[Quelle: plan.pdf]",
        "[citation:3]",
        "[cite: 1, 2]",
        "[1](https://a.example/b)",
        "[[1]](https://a.example/b)",
        "([a.example](https://a.example/b))",
        "【4:0†source】",
        "【2】",
        "<sup>[1]</sup>",
        "\u{e200}cite\u{e202}turn0search1\u{e201}",
    ] {
        assert_said(&[
            (&format!("It leaves at nine{citation}."), "It leaves at nine."),
            (&format!("The ferry {citation} leaves."), "The ferry leaves."),
            (&format!("Bikes go free.{citation} Dogs too."), "Bikes go free. Dogs too."),
            (&format!("九点出发{citation}。"), "九点出发。"),
        ]);
    }
    assert_said(&[
        ("At nine.¹² Or ten,<sup>3</sup> too.", "At nine. Or ten, too."),
        ("<cite index=\"1-2\">At nine.</cite>", "At nine."),
        ("At nine.\n[1]: https://a.example \"Times\"\n[^b]: A note.", "At nine.\n\n"),
    ]);
}

#[portable_test]
fn brackets_that_are_part_of_the_answer_stay() {
    assert_kept(&[
        "Read seats[1] first, then array[2].",
        "Use x[1], seatRow[2], my_seats[3], car.seats[4] or matrix[1][2].",
        "Take seats[0].",
        "Press [1] for sales, [2] for help.",
        "Drücken Sie [1] für Deutsch.",
        "The answer is [1, 2, 3], so x = [4].",
        "It was new then [2019], he said [sic].",
        "[1] Sales\n[2] Help",
        "Match [^a-z] in the [source code].",
        "【注意】It has 20 m² and 3 m<sup>2</sup>.",
    ]);
}

#[portable_test]
fn a_tool_call_that_was_written_as_text_goes() {
    let long = format!("find({{\"note\": \"{}\"}})", "a) ".repeat(900));
    for call in [
        r#"find_ferry({"pier": "north :)", "via": ["a\"}"]})"#,
        r#"functions.find({ "pier": "north" })"#,
        r#"find_ferry {"pier": "north"}"#,
        r#"find(pier="north", seats=2)"#,
        r#"find_ferry("north")"#,
        "findFerry()",
        "[find(pier='north'), book(seat=2)]",
        r#"{"name": "find", "parameters": {"pier": "north"}}"#,
        r#"[{"type": "function", "function": {"name": "find", "arguments": "{}"}}]"#,
        "<tool_call>\n{\"name\": \"find\"}\n</tool_call>",
        r#"<function=find>{"pier": "north"}</function>"#,
        r#"<function_calls><invoke name="find">north</invoke></function_calls>"#,
        "<|python_tag|>find.call(pier='north')<|eom_id|>",
        "<｜tool▁calls▁begin｜>find<｜tool▁sep｜>{}<｜tool▁calls▁end｜>",
        "<|start|>assistant<|channel|>commentary to=functions.find<|message|>{}<|call|>",
        &long,
    ] {
        assert_said(&[
            (call, ""),
            (&format!("Let me look. {call}"), "Let me look. "),
            (&format!("One moment: {call}\n\nThere."), "One moment: \n\nThere."),
        ]);
    }
    assert_said(&[
        (r#"Wait.[TOOL_CALLS]find[ARGS]{"pier": "north"}"#, "Wait."),
        (r#"Wait. find({"pier": "nor"#, "Wait. "),
        (r#"I will use find({"pier": "north"})"#, "I will use find"),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>Yes.<|return|>",
            "Yes.",
        ),
    ]);
}

#[portable_test]
fn text_that_only_looks_like_a_call_stays() {
    assert_kept(&[
        "Call print(total), or fetch({\"method\": \"GET\"}) to start.",
        "f(x=2) is four. my_func() gives a list.",
        "Bring:\nticket(s)\ntools.",
        "The set {1, 2} and {\"name\": \"Ann\"} differ.",
        "Wrap it in a <tool_call> tag, if a <| b.",
    ]);
}

#[portable_test]
fn a_cross_says_no_in_the_language_of_the_reply() {
    assert_said(&[
        ("Saver:\n- ❌ Refundable\n- ✅ Wifi", "Saver:\nNo: Refundable\nWifi"),
        ("| Saver | ✖️ | ✔️ |", "Saver, No, Yes"),
        ("Pets ✗ but bikes ✓", "Pets (No) but bikes "),
        ("Refundable? ❌❌\nWifi: ✅\n🚫 Smoking", "Refundable? No\nWifi: Yes\nNo: Smoking"),
        ("Der Tarif ist erstattbar: ❌", "Der Tarif ist erstattbar: Nein"),
        ("Votre billet est remboursable : ❌", "Votre billet est remboursable : Non"),
        ("Возврат: ❌", "Возврат: Нет"),
        ("可退款：❌", "可退款：否"),
        ("That failed. ❌\nBooked ✅", "That failed. \nBooked "),
        ("3 ✖️ 4 ➖ 2", "3 × 4 − 2"),
        ("It costs ~~20~~ 15 euros, ~~or", "It costs 15 euros, or"),
    ]);
}

#[portable_test]
fn a_table_row_is_read_as_a_list() {
    let table = "| Train | Fare |\n|:--|--:|\n| **Nine**  |  20 euros |\n|Ten||15|\nOr a | b.";
    assert_said(&[(table, "Train, Fare\n\nNine, 20 euros\nTen, 15\nOr a | b.")]);
}

#[portable_test]
fn a_rule_or_a_fence_is_read_only_so_far() {
    let (rule, fence) = ("-".repeat(500), "`".repeat(64));
    assert_said(&[(&format!("{rule}End"), "End"), (&format!("{fence}`\nx\n{fence}End"), "End")]);
}

/// What only looks like markdown.
const PROSE: &str = "The train.|it's|2 * 3|2*3|(1+2)*4|2**8|snake_case|a__b|C#|#1|5* hotel|*.txt|~5|-5|a - b|\
    x < y|3 > 2|<break/>|<audio src=\"https://a.example/b\"/>|[laughs]|Wow!|Quoi !|http|a.example|\
    C:\\temp|50%|$24.50|C♯|می‌خواهم|क्‍ष|九時。|𠮷|\n|\n\n";

#[portable_test]
fn plain_prose_passes_unchanged() {
    let parts: Vec<_> = PROSE.split('|').collect();
    for seed in 0..200 {
        let mut random = Random::seeded(seed);
        let words: Vec<_> = (0..random.below(30)).map(|_| random.pick(&parts)).collect();
        let prose = words.join(" ");
        assert_eq!(spoken(&prose, &options(true, false)).draft, prose);
    }
}

#[portable_test]
fn the_draft_and_its_pieces_do_not_depend_on_the_deltas() {
    let marks = "a¦Word¦Dr¦am¦1¦J¦.¦.¦!¦?¦,¦。¦，¦\"¦)¦(¦ ¦ ¦ ¦\n¦😀¦𠮷¦\u{200d}¦*¦**¦_¦`¦```¦~¦#¦-¦>¦|¦[¦]¦](¦\
        \\¦<think>¦</think>¦<¦https://¦@¦/¦[1]¦[^¦【¦】¦([¦:¦=¦{\"¦}¦a_b¦<|¦|>¦❌¦✅¦🚫¦~~¦\
        name\":\"args¦<sup>¦¹";
    let parts: Vec<_> = marks.split('¦').collect();
    for seed in 0..1500 {
        let mut random = Random::seeded(seed);
        let mut reply = String::new();
        for _ in 0..random.below(40) {
            let times = if random.one_in(30) { random.below(300) } else { 1 };
            reply += &random.pick(&parts).repeat(times);
        }
        let cuts: Vec<_> = (0..7).map(|_| random.pick(&[1, 1, 2, 3, 90])).collect();
        let options = options(!random.one_in(3), random.one_in(2));
        assert_speaks_alike(&reply.encode_utf16().collect::<Vec<_>>(), &cuts, &options);
    }
}
