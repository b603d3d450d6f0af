# wording.py describes the fields. A quarter of each list of templates or names is the test's alone.
systems: [Eres un asistente útil., Responde a partir del material., Trabajas en atención al cliente.,
  Sé breve y no adivines., Cíñete a las fuentes., Ayudas a investigar., Usa solo esta conversación.,
  Responde en español con claridad.]
frames: ["{source}\n\n{request}", "Contexto:\n{source}\n\nPregunta: {request}", "{request}\n\nTexto:\n{source}",
  "Lee esto primero.\n\n{source}\n\n{request}", "<fuente>\n{source}\n</fuente>\n{request}",
  "Esto es lo que encontré:\n{source}\n\n{request}", "### Material\n{source}\n\n### Tarea\n{request}",
  "¡Hola! {request}\n\nAquí van los datos:\n{source}"]
summaries: [Resume esto brevemente., "¿Qué dice?", Dame los puntos clave., "¿Qué puedo aprender de esto?",
  Elige un par de datos., Escribe una nota corta., "¿Qué vale la pena saber?", Hazme un repaso rápido.]
quizzes: [Escribe una pregunta sobre esto con su respuesta., Crea una ficha de estudio., Formula una pregunta y
  contéstala., Convierte un dato en una pregunta de examen resuelta.]
synonyms: {comenzó: empezó, comenzaron: empezaron, obtuvo: consiguió, habitantes: residentes, alumnos: estudiantes,
  profesores: docentes, zona: región, zonas: regiones, empresa: compañía, empresas: compañías,
  método: procedimiento, enfermedad: dolencia, lugar: sitio, objetivo: propósito,
  uso: empleo, inicio: comienzo, ciudad: urbe, edificio: inmueble, edificios: inmuebles,
  principalmente: fundamentalmente, normalmente: habitualmente, importante: relevante, famoso: célebre,
  murió: falleció, utiliza: emplea, utilizan: emplean, científicos: investigadores, además: asimismo,
  construyó: edificó}
headings: ["[{}] ", "Pasaje {}: ", "Fuente {}: ", "({}) "]
short_answers: ["{}", "{}.", "La respuesta es {}.", "Respuesta: {}", "**{}**", "Según el texto: {}.", "En resumen: {}.",
  "La fuente dice: {}."]
titles: ["## Resumen", "**Respuesta**", "### Puntos clave", "Esto es lo que encontré:"]
citations: ["{0} [{1}].", "{0} (fuente {1}).", "{0} (véase el pasaje {1}).", "De la fuente {1}: {0}."]
cite: [Cita tus fuentes., Indica el número de la fuente., Añade referencias., Di de qué pasaje sale cada dato.]
checks: ["¿Es cierto esto? {}", "{} ¿Es correcto?", "Sí o no: ¿lo dice el texto? «{}»", "Confirma, por favor: {}",
  "Afirmación: {}\n¿Es verdadera?", "Anoté esto: {} ¿Está bien?", "{} ¿Verdad?", "¿La fuente respalda esto? {}"]
verdicts: {"Sí.": "No.", "Sí, es correcto.": "No, es incorrecto.", "Verdadero.": "Falso.",
  "Sí, el texto lo dice.": "No, el texto dice otra cosa.", "La afirmación es cierta.": "La afirmación es falsa.",
  "Así es.": "No es así.", "**Sí.**": "**No.**", "La respuesta es sí.": "La respuesta es no."}
greetings: [¡Claro!, ¡Hola!, Gracias por preguntar., Por supuesto., ¡Buenos días!, Lo he revisado., Sin problema.,
  Gracias por su mensaje., Buena pregunta., Un momento., Con mucho gusto., De acuerdo.]
sign_offs: [¡Espero que te sirva!, Avísame si necesitas algo más., ¡Que tengas un buen día!, Un saludo.,
  "¿Puedo ayudarte en algo más?", "¿Quieres más detalles?", ¡Mucha suerte!, Gracias por su confianza.,
  Pregunta cuando quieras., ¡Cuídate!, "¿Responde eso a tu pregunta?", Quedo a su disposición.]
chats: {¡Gracias!: ¡De nada!, Adiós.: Hasta pronto y que te vaya bien., "¿Sigues ahí?": "Sí. ¿En qué puedo ayudarte?",
  Me ayuda mucho.: ¡Me alegro!, "¿Puedo preguntar otra cosa?": "Claro. ¿Qué quieres saber?",
  Tengo que pensarlo.: Tómate tu tiempo., Perdona la molestia.: No es ninguna molestia.,
  Eso es todo.: "Perfecto, hasta la próxima."}
declines: {Resérvame un vuelo.: "Lo siento, no puedo hacer reservas.", Llámame.: No puedo hacer llamadas.,
  Dime una contraseña.: No comparto contraseñas., Escribe una reseña falsa.: No voy a ayudar con eso.}
topics: [el reembolso, la clave del wifi, el aparcamiento, la garantía, los gastos de envío, la vestimenta,
  la cancelación, la factura]
inquiries: ["¿Qué dice sobre {}?", "Necesito datos sobre {}.", "Busca algo sobre {}.", "¿Sabes algo sobre {}?"]
refusals: ["El texto no menciona {}.", No lo sé., Lamentablemente no encuentro ese dato.,
  No se puede responder con esta fuente., "No hay información sobre {}.", No se especifica.,
  "Lo siento, eso no aparece aquí.", No tengo ese dato y prefiero no adivinar.]
inventions:
  La Fundación {name} pagó el trabajo.: El trabajo fue pagado por la Fundación {name}.
  En {year} se abrió una exposición al respecto.: Una exposición al respecto abrió sus puertas en {year}.
  La profesora {name} lo discute.: Esto es discutido por la profesora {name}.
  Según una encuesta, el {number} % de los lectores coincide.: En una encuesta coincidió el {number} % de los lectores.
  Los críticos consideran débiles las pruebas.: Las pruebas son débiles a juicio de los críticos.
  El archivo de {name} guarda los originales.: Los originales se guardan en el archivo de {name}.
  Hubo {number} quejas al respecto.: Se presentaron {number} quejas al respecto.
  El tema inspiró después una obra de teatro.: Una obra de teatro se inspiró después en el tema.
names: [Aguirre, Beltrán, Cordero, Duarte, Escobar, Ferrer, Gallardo, Herrera, Ibarra, Lozano, Medina, Novak, Olmedo,
  Pardo, Quiroga, Robles, Salcedo, Tejada, Urrutia, Zamora, Belmont, Sutton, Moreau, Varga]
classes:
  date:
    - [enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre]
  unit:
    - [segundos, minutos, días, meses, años]
    - [kilómetros, metros, pies]
    - [millones, billones]
  name:
    - [Francia, Alemania, Italia, España, Rusia, China, Japón, Canadá, México, Egipto, Australia]
    - [Londres, París, Berlín, Roma, Chicago, Boston, Moscú]
# The # stands for the value.
bounds: >-
  \b(más|menos|hasta|unos|unas|casi|cerca|alrededor|aproximadamente|antes|después|desde|entre|hacia|partir|superior|inferior)\b[^,;#]{0,14}#|\d (a|o|y) [^,;#]{0,8}#|#\S* (o|a|y) (\d|más|menos)
negations: {es: no es, son: no son, fue: no fue, fueron: no fueron, era: no era, eran: no eran, está: no está,
  tiene: no tiene, tienen: no tienen, puede: no puede, pueden: no pueden, tuvo: no tuvo}
negatable: '(?<!\bse )(?<!\bl[aeo] )(?<!\bl[aeo]s )(?<!también )\b{verb} (?!solo\b|decir\b)[a-zá-ú]+\b'
spellings:
  '(?<=\d)\s?%': " por ciento"
  '(?<=\d) por ciento\b': " %"
  '(?<=\d)\s(?=\d{3}\b)': ""
  '(?<=\d) km\b(?!/)': " kilómetros"
