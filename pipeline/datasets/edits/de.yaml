# wording.py describes the fields. A quarter of each list of templates or names is the test's alone.
systems: [Du bist ein hilfsbereiter Assistent., Antworte anhand des Materials., Du arbeitest im Kundendienst.,
  Fasse dich kurz und rate nicht., Halte dich an die Quellen., Du hilfst bei der Recherche.,
  Nutze nur dieses Gespräch., Antworte sachlich auf Deutsch.]
frames: ["{source}\n\n{request}", "Kontext:\n{source}\n\nFrage: {request}", "{request}\n\nText:\n{source}",
  "Lies zuerst dies.\n\n{source}\n\n{request}", "<quelle>\n{source}\n</quelle>\n{request}",
  "Das habe ich gefunden:\n{source}\n\n{request}", "### Material\n{source}\n\n### Aufgabe\n{request}",
  "Hallo! {request}\n\nHier die Unterlagen:\n{source}"]
summaries: [Fasse das kurz zusammen., "Was steht darin?", Nenne die wichtigsten Punkte., "Was lerne ich daraus?",
  Greife ein paar Fakten heraus., Schreibe eine kurze Notiz dazu., "Was ist hier wissenswert?", Gib einen Überblick.]
quizzes: [Schreibe dazu eine Quizfrage mit Antwort., Erstelle eine Lernkarte., Stelle eine Frage und beantworte
  sie., Mach daraus eine Prüfungsfrage mit Lösung.]
synonyms: {Menschen: Personen, Einwohner: Bewohner, Gebäude: Bauwerk, Beginn: Anfang, Unternehmen: Firmen,
  Gebiete: Regionen, Gebiet: Areal, Region: Gegend, Länder: Staaten, Methode: Vorgehensweise, Krankheit: Erkrankung,
  Krankheiten: Erkrankungen, Wissenschaftler: Forscher, Lehrer: Lehrkräfte, Ergebnis: Resultat,
  Ergebnisse: Resultate, Begriff: Ausdruck, Anzahl: Zahl, Idee: Vorstellung, Probleme: Schwierigkeiten,
  Kosten: Ausgaben, Untersuchung: Studie, Auswirkungen: Folgen, Verwendung: Nutzung,
  Unterstützung: Hilfe, Ansicht: Auffassung, Mitarbeiter: Beschäftigte, Regeln: Vorschriften,
  Angriff: Überfall, Zeitraum: Zeitabschnitt, Versuch: Anlauf, Bereich: Sektor,
  Bereichen: Sektoren, Veränderungen: Änderungen, Informationen: Angaben, Aufgabe: Funktion,
  oft: häufig, begann: startete, erhielt: bekam, verwendet: benutzt, hauptsächlich: vorwiegend, jedoch: allerdings,
  gebaut: errichtet, bereits: schon, fast: beinahe}
headings: ["[{}] ", "Abschnitt {}: ", "Quelle {}: ", "({}) "]
short_answers: ["{}", "{}.", "Die Antwort lautet: {}.", "Antwort: {}", "**{}**", "Laut Text: {}.", "Kurz gesagt: {}.",
  "Die Quelle sagt: {}."]
titles: ["## Zusammenfassung", "**Antwort**", "### Kernpunkte", "Das habe ich gefunden:"]
citations: ["{0} [{1}].", "{0} (Quelle {1}).", "{0} (siehe Abschnitt {1}).", "Aus Quelle {1}: {0}."]
cite: [Nenne deine Quellen., Gib die Nummer der Quelle an., Bitte mit Belegen., Zitiere die Abschnitte.]
checks: ["Stimmt das? {}", "{} Ist das richtig?", "Ja oder nein: Steht das so im Text? „{}“", "Bitte bestätige: {}",
  "Behauptung: {}\nTrifft sie zu?", "Ich habe notiert: {} Passt das?", "{} Korrekt?", "Deckt die Quelle das? {}"]
verdicts: {"Ja.": "Nein.", "Ja, das stimmt.": "Nein, das stimmt nicht.", "Richtig.": "Falsch.",
  "Ja, so steht es im Text.": "Nein, so steht es nicht im Text.", "Die Aussage ist wahr.": "Die Aussage ist falsch.",
  "Das trifft zu.": "Das trifft nicht zu.", "**Ja.**": "**Nein.**", "Die Antwort ist ja.": "Die Antwort ist nein."}
greetings: [Gerne!, Hallo!, Danke für die Frage., Natürlich., Guten Tag!, Ich habe nachgesehen., Kein Problem.,
  Vielen Dank für Ihre Nachricht., Gute Frage., Einen Moment bitte., Da helfe ich gern., Alles klar.]
sign_offs: ["Ich hoffe, das hilft!", Melde dich bei weiteren Fragen., Einen schönen Tag noch!, Viele Grüße.,
  "Kann ich sonst noch etwas tun?", "Möchtest du mehr wissen?", Viel Erfolg!, Danke für Ihr Vertrauen.,
  Frag gern jederzeit nach., Alles Gute!, "Beantwortet das deine Frage?", Ich stehe gern zur Verfügung.]
chats: {Danke!: Gern geschehen!, Tschüss.: Auf Wiedersehen und alles Gute., "Bist du noch da?": "Ja. Wie kann ich helfen?",
  Das hilft mir sehr.: Das freut mich!, "Darf ich noch etwas fragen?": "Natürlich. Was möchtest du wissen?",
  Ich muss nachdenken.: Lass dir ruhig Zeit., Entschuldige die Störung.: Du störst überhaupt nicht.,
  Das war alles.: "Prima, dann bis zum nächsten Mal."}
declines: {Buche mir einen Flug.: Buchungen kann ich leider nicht vornehmen., Ruf mich an.: Ich kann keine Anrufe tätigen.,
  Verrate mir ein Passwort.: Passwörter gebe ich nicht weiter., Schreibe eine gefälschte Bewertung.: Dabei helfe ich nicht.}
topics: [Rückerstattung, WLAN-Passwort, Parkgebühren, Garantie, Versandkosten, Kleiderordnung, Stornierung, Hotline]
inquiries: ["Was steht dort zum Thema {}?", "Ich brauche Angaben zum Punkt {}.", "Suche bitte nach dem Stichwort {}.",
  "Weißt du etwas zum Thema {}?"]
refusals: ["Zum Thema {} steht nichts im Text.", Das weiß ich nicht., Dazu finde ich leider keine Angaben.,
  Das lässt sich anhand der Quelle nicht beantworten., "Der Punkt {} wird nicht erwähnt.", Keine Angabe.,
  "Tut mir leid, das geht daraus nicht hervor.", "Dazu liegt mir nichts vor, und ich möchte nicht raten."]
inventions:
  Die Stiftung {name} bezahlte die Arbeit.: Bezahlt wurde die Arbeit von der Stiftung {name}.
  Eine Ausstellung dazu öffnete {year}.: Im Jahr {year} wurde dazu eine Ausstellung eröffnet.
  Professorin {name} bestreitet das.: Dies wird von Professorin {name} bestritten.
  Laut einer Umfrage stimmen {number} % der Leser zu.: In einer Umfrage stimmten {number} % der Leser zu.
  Kritiker halten die Belege für schwach.: Die Belege gelten unter Kritikern als schwach.
  Das Archiv in {name} verwahrt die Originale.: Die Originale werden im Archiv in {name} verwahrt.
  Es gab dazu {number} Beschwerden.: Dazu gingen {number} Beschwerden ein.
  Der Stoff inspirierte später ein Theaterstück.: Ein Theaterstück wurde später von dem Stoff inspiriert.
names: [Albers, Brandt, Dorn, Eckert, Falk, Gruber, Hartwig, Jansen, Keller, Lorenz, Mertens, Novak, Ostrow, Pohl,
  Reuter, Seidel, Thalheim, Vogt, Winter, Ziegler, Belmont, Sutton, Moreau, Varga]
classes:
  date:
    - [Januar, Februar, März, April, Mai, Juni, Juli, August, September, Oktober, November, Dezember]
  unit:
    - [Sekunden, Minuten, Stunden, Wochen]
    - [Jahren, Monaten, Tagen]
    - [Jahre, Monate, Tage]
    - [Meilen, Kilometer, Zentimeter, Fuß]
    - [Millionen, Milliarden]
  name:
    - [Frankreich, Deutschland, Italien, Spanien, Russland, China, Japan, Indien, Kanada, Ägypten, Australien]
    - [London, Paris, Berlin, Chicago, Boston, Sydney, Moskau]
# The # stands for the value.
bounds: >-
  \b(über|unter|als|mindestens|höchstens|bis|etwa|rund|ungefähr|fast|knapp|ca|vor|nach|seit|ab|um|zwischen|innerhalb)\b[^,;#]{0,14}#|\d (oder|und) [^,;#]{0,8}#|#\S* (oder|bis|und) (\d|mehr|weniger)
negations: {ist: ist nicht, sind: sind nicht, war: war nicht, waren: waren nicht, wurde: wurde nicht,
  wurden: wurden nicht, wird: wird nicht, werden: werden nicht, ist ein: ist kein, ist eine: ist keine,
  war ein: war kein, war eine: war keine}
negatable: '\b{verb} (?:(?:in|im|von|vom|als|durch|für|mit|auf|zum|zur|aus)\b|(?:(?<=ein )|(?<=eine ))\w+)'
spellings:
  '(?<=\d)\s?%': " Prozent"
  '(?<=\d) Prozent\b': " %"
  '(?<![\d,.])(\d{1,3})\.(\d{3})(?!\d|\.\d)': '\1\2'
  '(?<=\d) Millionen\b': " Mio."
  '(?<=\d) km\b(?!/)': " Kilometer"
